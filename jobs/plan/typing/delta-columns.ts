import { groupBy } from '../../collections.ts';
import { diagnostic, mention, say, setting, typed } from '../../diagnostics.ts';
import { type ColumnType, sameType, typeName } from '../../types/column-type.ts';
import { fieldNamesOf, hasNoDeltaType, leavesOfType, storedInDelta } from '../../types/delta-types.ts';
import { listed, quoted } from '../../wording.ts';
import type { Findings } from '../findings.ts';
import type { TypedColumn } from '../typed-nodes.ts';

/** Spark takes these in a name only with column mapping, which many readers lack. */
const NEEDS_MAPPING = /[ ,;{}()\n\t=]/;

/** The type that a column is converted to for a Delta table, if it needs and has one. */
export function deltaTypeFor(column: TypedColumn, findings: Findings): ColumnType | undefined {
  const { name, type, resolution, declaredFor } = column;
  const stored = storedInDelta(type);
  // A type that was asked for stays, and one that rests on cells has nanoseconds only if a cell has them.
  if (sameType(stored, type) || resolution.inferred || declaredFor === 'all') return undefined;
  const words = `Delta has no type ${typeName(type)}, so ${name} is written as ${typeName(stored)}. No value is rounded.`;
  findings.notice(diagnostic('converted_for_delta', words, { column: name }));
  return stored;
}

/** Refuses the columns that a Delta table cannot have. */
export function checkDeltaColumns(columns: readonly TypedColumn[], findings: Findings): void {
  for (const { name, type } of columns) {
    if (!sameType(storedInDelta(type), type) || leavesOfType(type).some(hasNoDeltaType)) {
      const words = say`${name} is ${typeName(type)}, which Delta has no type for. Add ${typed(name, 'text')} to keep it as text, or leave it out with ${mention('exclude')}.`;
      findings.conflict(diagnostic('delta_type', words, { column: name }));
    }
    const fields = fieldNamesOf(type).flat();
    const field = fields.find((each) => NEEDS_MAPPING.test(each));
    if (field !== undefined) {
      const words = say`${name} has the field ${quoted(field)}, and a name in a Delta table cannot hold a space or any of ,;{}()=. Add ${typed(name, 'text')} to keep it as JSON.`;
      findings.conflict(diagnostic('delta_name', words, { column: name }));
    }
  }

  const names = columns.map(({ name }) => name);
  const unfit = names.filter((name) => NEEDS_MAPPING.test(name));
  if (unfit.length > 0) {
    const words = say`A name in a Delta table cannot hold a space or any of ,;{}()=, so ${shown(unfit)} cannot be written. Choose other names with ${setting('rename')}.`;
    findings.conflict(diagnostic('delta_name', words, { column: unfit[0] }));
  }
  for (const twins of groupBy(names, (name) => name.toLowerCase()).values()) {
    if (twins.length === 1) continue;
    const words = say`${shown(twins)} differ only in letter case, which Delta does not tell apart. Give one another name with ${setting('rename')}.`;
    findings.conflict(diagnostic('delta_name', words, { column: twins[0] }));
  }
}

function shown(names: string[]): string {
  const spelt = names.map((name) => quoted(name));
  return listed(spelt, 20);
}
