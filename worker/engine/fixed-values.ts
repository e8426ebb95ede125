import { respeller } from '../../jobs/cells/parsers.ts';
import type { Value } from '../../jobs/expressions/value.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import { requestOf } from './cell-sql.ts';

/** The text of a value that is the same in every row of a piece: null included, and nothing if it may differ. */
export function fixedTextOf(
  value: Value,
  { file, slots }: { file: { label: string }; slots: (Slot | null)[] },
): string | null | undefined {
  if (value.kind === 'file') return file.label;
  if (value.kind === 'constant') return value.text;
  if (value.kind !== 'read') return undefined;
  const slot = slots[value.column];
  if (!slot) return value.fallback ?? null;
  return slot.kind === 'folder' ? respeller(requestOf(value, slot.reading))(slot.text) : undefined;
}
