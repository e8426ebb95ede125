import type { CellRequest, Style } from '../../../jobs/cells/cell-parser.ts';
import { respeller } from '../../../jobs/cells/parsers.ts';
import type { Reading } from '../../../jobs/cells/reading.ts';
import { must } from '../../../jobs/errors.ts';
import { type Read, readsIn, type Value } from '../../../jobs/expressions/value.ts';
import { type Projection, readsOf } from '../../../jobs/plan/flow.ts';
import type { Slot } from '../../../jobs/plan/inputs.ts';
import { type Column, type ColumnType, isFloating, sameType, TEXT } from '../../../jobs/types/column-type.ts';
import { PLAIN_READING, requestOf } from '../../engine/cell-sql.ts';
import { fixedTextOf } from '../../engine/fixed-values.ts';
import type { Piece } from '../../tasks/streams.ts';
import { isWritable } from '../parquet/writing/elements.ts';
import type { CellColumn, CellPlan } from './conversion.ts';

// Which columns a reader of text has to make for a projection.

/** A plan for the files of one scan key, and the values that differ from file to file. */
export interface PlannedCells {
  plan: CellPlan;
  constantsOf(piece: Piece): (string | null)[];
}

type Constant = (piece: Piece) => string | null;
type TextSlot = Exclude<Slot, { kind: 'typed' }>;

const keyOf = ({ column, as, type, forced }: Read) => JSON.stringify([column, as, type, Boolean(forced)]);

export const isSameRead = (a: Read, b: Read): boolean => keyOf(a) === keyOf(b);

class Planner {
  readonly columns: CellColumn[] = [];
  readonly #constants: Constant[] = [];
  readonly #model: Piece;

  constructor(model: Piece) {
    this.#model = model;
  }

  slotOf({ column }: Read): TextSlot | undefined {
    const slot = this.#model.slots[column];
    return slot && slot.kind !== 'typed' ? slot : undefined;
  }

  addConstant(constant: Constant, request: CellRequest, asText: boolean, isLate?: boolean): void {
    this.columns.push({ from: { constant: this.#constants.push(constant) - 1 }, request, asText, isLate });
  }

  addRead(read: Read, slot: TextSlot, asText: boolean, style?: Style, isLate?: boolean): void {
    const request = { ...requestOf(read, slot.reading), style };
    if (slot.kind === 'cell') this.columns.push({ from: { cell: slot.at }, request, asText, isLate });
    else this.addConstant(({ slots }) => folderText(slots[read.column], slot.reading), request, asText, isLate);
  }

  planned(written: number, filterColumns: number[]): PlannedCells {
    const plan = { columns: this.columns, written, filterColumns };
    return { plan, constantsOf: (piece) => this.#constants.map((constant) => constant(piece)) };
  }
}

function folderText(slot: Slot | null | undefined, { nulls }: Reading): string | null {
  return slot?.kind !== 'folder' || nulls?.includes(slot.text ?? '') ? null : slot.text;
}

/** Each value that is read, once, for the engine to compute with. `reads` are in the order of the columns. */
export function cellsForEngine(
  projection: Projection,
  model: Piece,
): PlannedCells & { reads: Read[]; placeOf(read: Read): number | undefined } {
  const planner = new Planner(model);
  const distinct = (all: Read[]) =>
    new Map(all.filter((read) => planner.slotOf(read)).map((read) => [keyOf(read), read]));
  const reads = [...distinct(readsOf(projection)).values()];
  const places = new Map(reads.map((read, at) => [keyOf(read), at]));
  const filtering = distinct(readsIn(projection.filters));
  const early = distinct([...projection.checks, ...filtering.values()]);
  for (const read of reads) {
    const isLate = projection.filters.length > 0 && !early.has(keyOf(read));
    planner.addRead(read, must(planner.slotOf(read)), !sameType(read.as, read.type), undefined, isLate);
  }
  // A Parquet file needs a column, to have rows.
  if (reads.length === 0) planner.addConstant(() => null, { reading: PLAIN_READING, type: TEXT }, true);
  const filterColumns = [...filtering.keys()].map((key) => must(places.get(key)));
  return {
    ...planner.planned(planner.columns.length, filterColumns),
    reads,
    placeOf: (read) => places.get(keyOf(read)),
  };
}

/** Whether the readers of cells can write a constant as the engine would. */
function isParsed(
  { text, type: own }: Extract<Value, { kind: 'constant' }>,
  type: ColumnType,
  asText: boolean,
): boolean {
  if (!sameType(own, type) || (asText && isFloating(type))) return false;
  return typeof respeller({ reading: PLAIN_READING, type })(text) === 'string';
}

/**
 * The columns of a part, unless the engine has to compute one. With a `style`, they are written as text. `reads` has
 * the read of each column that comes from one.
 */
export function cellsForPart(
  projection: Projection,
  model: Piece,
  columns: Column[],
  style: Style | undefined,
): (PlannedCells & { reads: (Read | undefined)[] }) | undefined {
  if (projection.filters.length > 0) return undefined;
  const planner = new Planner(model);
  const asText = style !== undefined;
  const reads: (Read | undefined)[] = [];
  for (const [at, given] of projection.values.entries()) {
    const value = asText && given.kind === 'convert' && given.type.kind === 'text' ? given.value : given;
    const { type } = must(columns[at]);
    const read = value.kind === 'read' ? value : undefined;
    const slot = read && planner.slotOf(read);
    const fixed = slot ? undefined : fixedTextOf(value, model);
    // Only the engine spells a double anew.
    if (!isWritable(type) || (slot && asText && isFloating(value.type))) return undefined;
    if (read && slot && sameType(read.as, type)) planner.addRead(read, slot, asText, style);
    else if (fixed === null || (fixed !== undefined && type.kind === 'text'))
      planner.addConstant((piece) => fixedTextOf(value, piece) ?? null, { reading: PLAIN_READING, type: TEXT }, true);
    else if (value.kind === 'constant' && isParsed(value, type, asText))
      planner.addConstant(() => value.text, { reading: PLAIN_READING, type, style }, asText);
    else return undefined;
    reads.push(read);
  }
  const written = new Set(reads.flatMap((read) => (read ? keyOf(read) : [])));
  for (const read of projection.checks) {
    const slot = planner.slotOf(read);
    if (!slot || written.has(keyOf(read))) continue;
    planner.addRead(read, slot, false);
    reads.push(read);
  }
  return { ...planner.planned(columns.length, []), reads };
}
