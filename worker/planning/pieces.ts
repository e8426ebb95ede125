import type { Store } from '../../infra/store/store.ts';
import { sum } from '../../jobs/collections.ts';
import type { Origin } from '../../jobs/mapping/flow.ts';
import type { Slot } from '../../jobs/mapping/inputs.ts';
import type { Part } from '../../jobs/records/version.ts';
import { canBeCut, exactCuts, guessCuts } from '../inputs/csv-cuts.ts';
import { digestOf } from '../inputs/inspect.ts';
import type { GroupFacts, InspectedFile } from '../inputs/inspection.ts';
import type { Piece, TaskFile } from '../tasks/task.ts';
import { FILE_BYTES, pieceSizeFor, type Sizing } from './partition.ts';

export interface SizedPiece extends Omit<Piece, 'ordinal'> {
  /** What there is to read, and about what that takes in memory. */
  bytes: number;
  weight: number;
  /** For a piece of the target: the batches of the rows that stay. */
  holds?: Part['batches'] | undefined;
}

export interface Cutting {
  store: Store;
  sizing: Sizing;
  totalBytes: number;
  /** A guess at where CSV records start has proved wrong. */
  exact: boolean;
  signal: AbortSignal;
}

/** Compressed text is taken to be this many times larger when it is read. */
const USUAL_EXPANSION = 4;

export const bytesToRead = ({ format, size }: InspectedFile): number =>
  format.kind === 'csv' && format.compression ? size * USUAL_EXPANSION : size;

function taskFileOf(
  { location, size, stamp, label, movesTo, format, columns }: InspectedFile,
  slots: (Slot | null)[],
): TaskFile | undefined {
  if (format.kind === 'empty') return undefined;
  const names = columns.map((column) => column.name);
  // The engine matches the columns of several Parquet files by name, in any letter case.
  const twins = new Set(names.map((name) => name.toLowerCase())).size < names.length;
  const layout =
    format.kind === 'csv'
      ? [format.own, format.layout.delimiter, format.layout.quotes, format.layout.newline, names.length]
      : [
          format.int96,
          format.decoded,
          format.index?.step,
          twins && location,
          columns.map((column) => [column.name, 'type' in column && column.type]),
        ];
  const likeness = digestOf([layout, slots.map((slot) => (slot?.kind === 'folder' ? slot.reading : slot))]);
  return { location, size, stamp, label, movesTo, format, width: names.length, likeness };
}

/** The pieces of a file, and how many of its rows need not be read because a time filter rules their row groups out. */
export async function piecesOf(
  inspected: InspectedFile,
  slots: (Slot | null)[],
  window: Extract<Origin, { kind: 'source' }>['window'],
  cutting?: Cutting,
): Promise<{ pieces: SizedPiece[]; skipped: number }> {
  const file = taskFileOf(inspected, slots);
  if (!file) return { pieces: [], skipped: 0 };
  const bytes = bytesToRead(inspected);
  const step = cutting && pieceSizeFor(bytes, cutting.totalBytes, cutting.sizing);
  const { format } = file;
  if (format.kind !== 'csv') {
    const slot = window && !window.read.forced ? slots[window.read.column] : undefined;
    const isOutside = ({ times }: GroupFacts) => {
      const [min = -Infinity, max = Infinity] = (slot?.kind === 'typed' && times[slot.at]) || [];
      return max < (window?.from ?? -Infinity) || min >= (window?.before ?? Infinity);
    };
    return {
      pieces: byRowGroups(file, slots, inspected.groups, isOutside, step),
      skipped: sum(inspected.groups.filter(isOutside), (group) => group.rows),
    };
  }
  const csv = { ...file, format };
  const cuts =
    !cutting || !step || !canBeCut(csv) || file.movesTo
      ? []
      : await (cutting.exact
          ? exactCuts(cutting.store, csv, step, cutting.signal)
          : guessCuts(cutting.store, csv, step));
  const sized = (size: number) => ({ file, slots, bytes: size + FILE_BYTES, weight: 2 * size });
  if (cuts.length === 0) return { pieces: [sized(bytes)], skipped: 0 };
  const pieces = [format.bom + format.firstByte, ...cuts].map((start, at) => {
    const end = cuts[at] ?? file.size;
    return { ...sized(end - start), range: { start, end } };
  });
  return { pieces, skipped: 0 };
}

function byRowGroups(
  file: TaskFile,
  slots: (Slot | null)[],
  groups: GroupFacts[],
  isOutside: (group: GroupFacts) => boolean,
  step = Infinity,
): SizedPiece[] {
  const pieces: (SizedPiece & { groups: NonNullable<Piece['groups']> })[] = [];
  let firstRow = 0;
  for (const [at, group] of groups.entries()) {
    if (!isOutside(group)) {
      let piece = pieces.at(-1);
      if (piece?.groups.before !== at || piece.bytes + group.bytes / 2 > step) {
        piece = {
          file,
          slots,
          bytes: FILE_BYTES,
          weight: 0,
          groups: { from: at, before: at, firstRow, rows: 0, all: false },
        };
        pieces.push(piece);
      }
      piece.bytes += group.bytes;
      piece.weight += group.weight;
      piece.groups = {
        ...piece.groups,
        before: at + 1,
        rows: piece.groups.rows + group.rows,
        all: piece.groups.from === 0 && at === groups.length - 1,
      };
    }
    firstRow += group.rows;
  }
  return pieces;
}
