import { closeSync, openSync, writeFileSync } from 'node:fs';
import { sum } from '../../../../jobs/collections.ts';
import { must } from '../../../../jobs/errors.ts';
import { Vector } from '../../cells/column-reader.ts';
import type { FragmentRange } from '../../fragments.ts';
import { type Chunk, CREATED_BY, type Element, type Footer, footerBytes, MAGIC, type RowGroup } from '../footer.ts';
import { ChunkWriter } from './chunk-writer.ts';
import { elementOf } from './elements.ts';
import { GROUP_ROWS, type ParquetFile, settingsOf } from './file-writer.ts';
import { type PlainChunk, PlainColumn } from './plain-column.ts';
import { orderOf, type RowOrder, SortedColumn } from './sorted-column.ts';

/** A local file of flat columns, with neither compression nor dictionaries. */
export type PlainFile = Pick<Footer, 'columns' | 'groups'> & { path: string };

export interface Scattering {
  inputs: PlainFile[];
  /** The places in the inputs of the columns to write. */
  stored: number[];
  /** Has one column: for each row of the inputs, the number of its fragment. */
  ids: PlainFile;
  /** How much of the inputs may be held at once. */
  sliceBytes: number;
  file: ParquetFile;
  path: string;
}

type InputGroup = { input: PlainFile; group: RowGroup };
/** A row group in the making: the places of its rows once they are sorted, and the columns that are done. */
type OutputGroup = { id: number; first: number; end: number; chunks: { chunk: Chunk; bytes: Buffer[] }[] };

/** A row's fragment, its place in the new order, where its value starts, and its length. */
const ROW_BYTES = 16;
const ROWS_AT_ONCE = 2048;

export const weightOfGroup = ({ rows, chunks }: RowGroup): number =>
  ROW_BYTES * rows + sum(chunks, ({ start, end }) => end - start);

/** Writes each fragment's rows, in their order, as row groups of their own. It holds one column of one slice at a time. */
export function scatterRows(scattering: Scattering, check: () => void): FragmentRange[] {
  const { stored, file, path } = scattering;
  const settings = settingsOf(file);
  const elements = file.columns.map(elementOf);
  const ids = idsIn(scattering.ids);
  const column = new PlainColumn();
  const sorted = new SortedColumn();
  const vector = new Vector();
  const written: FragmentRange[] = [];
  const descriptor = openSync(path, 'w');
  try {
    for (const slice of slicesOf(scattering)) {
      const order = orderOf(ids(sum(slice, ({ group }) => group.rows)));
      const groups = outputGroups(order);
      for (const [at, place] of stored.entries()) {
        check();
        column.load(slice.map(({ input, group }) => chunkAt(input, group, place)));
        sorted.sort(column, order);
        const writer = new ChunkWriter(must(file.columns[at]).type, must(elements[at]), settings);
        for (const group of groups) group.chunks.push(encode(sorted, group, vector, writer));
      }
      for (const group of groups) {
        const bytes = fileOf(group, elements);
        const start = written.at(-1)?.end ?? 0;
        writeFileSync(descriptor, bytes);
        written.push({ id: group.id, rows: group.end - group.first, start, end: start + bytes.length });
      }
    }
  } finally {
    closeSync(descriptor);
  }
  return written;
}

const chunkAt = ({ path, columns }: PlainFile, { chunks }: RowGroup, place: number): PlainChunk => ({
  path,
  element: must(columns[place]),
  chunk: must(chunks[place]),
});

/** Slices of about equal size, since each gives every fragment a row group. */
function slicesOf({ inputs, sliceBytes }: Scattering): InputGroup[][] {
  const all = inputs.flatMap((input) => input.groups.map((group) => ({ input, group })));
  const total = sum(all, ({ group }) => weightOfGroup(group));
  const share = total / Math.ceil(total / sliceBytes);
  const slices: InputGroup[][] = [];
  let before = 0;
  for (const each of all) {
    if (before >= slices.length * share) slices.push([]);
    must(slices.at(-1)).push(each);
    before += weightOfGroup(each.group);
  }
  return slices;
}

/** Gives the next so many values of the file's one column. */
function idsIn(file: PlainFile): (amount: number) => Int32Array {
  const pending = file.groups.toReversed();
  const column = new PlainColumn();
  let left: Int32Array = new Int32Array(0);
  const nextGroup = () => {
    column.load([chunkAt(file, must(pending.pop()), 0)]);
    return column.integers();
  };
  return (amount) => {
    const ids = new Int32Array(amount);
    for (let filled = 0; filled < amount; ) {
      if (left.length === 0) left = nextGroup();
      const taken = left.subarray(0, amount - filled);
      ids.set(taken, filled);
      filled += taken.length;
      left = left.subarray(taken.length);
    }
    return ids;
  };
}

function outputGroups({ firsts }: RowOrder): OutputGroup[] {
  const groups: OutputGroup[] = [];
  for (const [id, end] of firsts.subarray(1).entries()) {
    for (let first = must(firsts[id]); first < end; first += GROUP_ROWS)
      groups.push({ id, first, end: Math.min(end, first + GROUP_ROWS), chunks: [] });
  }
  return groups;
}

function encode(
  column: SortedColumn,
  group: OutputGroup,
  vector: Vector,
  writer: ChunkWriter,
): OutputGroup['chunks'][0] {
  for (let first = group.first; first < group.end; first += ROWS_AT_ONCE) {
    const end = Math.min(group.end, first + ROWS_AT_ONCE);
    column.take(group.id, first, end, vector);
    writer.write(column.block, vector, end - first);
  }
  return writer.endChunk();
}

function fileOf({ first, end, chunks }: OutputGroup, columns: Element[]): Buffer {
  let offset = MAGIC.length;
  const placed = chunks.map(({ chunk }) => {
    const start = offset;
    offset += chunk.end;
    return { ...chunk, start, end: offset };
  });
  const groups = [{ rows: end - first, chunks: placed }];
  const footer = footerBytes({ columns, metadata: {}, groups, createdBy: CREATED_BY });
  return Buffer.concat([MAGIC, ...chunks.flatMap(({ bytes }) => bytes), footer]);
}
