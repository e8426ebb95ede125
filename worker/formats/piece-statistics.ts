import { type ColumnStatistics, isAlways, isNever } from '../../jobs/expressions/proof.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import type { Projection } from '../../jobs/plan/flow.ts';
import { sameType } from '../../jobs/types/column-type.ts';
import { fixedTextOf } from '../engine/fixed-values.ts';
import { badRowTestsOf, fileScope } from '../engine/scan-sql.ts';
import type { Piece } from '../tasks/streams.ts';
import type { StatisticsAt } from './format.ts';

type Slotted = Pick<Piece, 'file' | 'slots'>;

export function typedSlotOf({ slots }: Slotted, column: number) {
  const slot = slots[column];
  return slot?.kind === 'typed' ? slot : undefined;
}

/** What a file's statistics say of a column as the job reads it. */
export function statisticsOf(read: Read, piece: Slotted, statisticsAt: StatisticsAt): ColumnStatistics {
  const fixed = fixedTextOf(read, piece);
  if (fixed !== undefined) return { hasNull: fixed === null, isAllNull: fixed === null };
  const slot = typedSlotOf(piece, read.column);
  if (!slot || read.reading) return {};
  const stored = statisticsAt(slot.at);
  if (sameType(slot.type, read.type)) return stored;
  // A conversion keeps each value or fails, except that it may read an empty text as null.
  return slot.type.kind === 'text' ? {} : { hasNull: stored.hasNull, isAllNull: stored.isAllNull };
}

/** Statistics may stand in for the filters, unless a row could be bad whatever they say. Only reading finds such a row. */
export const mayProveFilters = (projection: Projection, piece: Slotted): boolean =>
  projection.filters.length > 0 && badRowTestsOf(projection, fileScope([piece])).early === undefined;

export const keepsNoRow = ({ filters }: Projection, piece: Slotted, group: StatisticsAt): boolean =>
  filters.some((filter) => isNever(true, filter, (read) => statisticsOf(read, piece, group)));

export const keepsEveryRow = ({ filters }: Projection, piece: Slotted, group: StatisticsAt): boolean =>
  filters.every((filter) => isAlways(filter, (read) => statisticsOf(read, piece, group)));
