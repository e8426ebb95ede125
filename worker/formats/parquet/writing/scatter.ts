import { closeSync, openSync } from 'node:fs';
import { sum } from '../../../../jobs/collections.ts';
import { must } from '../../../../jobs/errors.ts';
import { ByteBuffer } from '../../cells/byte-buffer.ts';
import { Vector } from '../../cells/column-reader.ts';
import type { FragmentRange } from '../../fragments.ts';
import { type Chunk, CREATED_BY, type Element, footerBytes, MAGIC } from '../footer.ts';
import { DamagedPage } from '../page-reading.ts';
import { PHYSICAL } from '../schema.ts';
import { ChunkWriter } from './chunk-writer.ts';
import { elementOf } from './elements.ts';
import { GROUP_ROWS, type ParquetFile, settingsOf, writeAll } from './file-writer.ts';
import { type ColumnSource, PlainColumn, plainBytesOf } from './plain-column.ts';
import { orderOf, type RowOrder } from './row-order.ts';
import { SortedColumn, TooLarge } from './sorted-column.ts';

/** A row group, with the columns to write. */
export interface InputGroup {
  rows: number;
  columns: ColumnSource[];
}

export interface Scattering {
  inputs: InputGroup[];
  /** For each row of the inputs, the number of its fragment. */
  ids: ColumnSource[];
  /** How much of the inputs may be held at once. */
  sliceBytes: number;
  file: ParquetFile;
  path: string;
}

/** A row group in the making: the places of its rows once they are sorted, and the chunks that are done, with their places among the pages. */
type OutputGroup = { id: number; first: number; end: number; chunks: Chunk[] };

/** A row's fragment, its place in the new order, where its value starts, and its length. */
const ROW_BYTES = 16;
const ROWS_AT_ONCE = 2048;
/** What a chunk costs in memory beside its bytes, with the room that the collector leaves around its many small objects. */
const CHUNK_BYTES = 8 * 1024;
/** A slice may exceed its share by a row group, which is at most as large again. */
const MOST_SLICES_HELD = 2;
/** New pages take about as much as the old ones. Room that stays unused costs no memory. */
const ROOM_FOR_PAGES = 1.25;

const storedBytesOf = (source: ColumnSource) => ('chunk' in source ? source.chunk.end - source.chunk.start : 0);

export const weightOfGroup = ({ rows, columns }: InputGroup): number => ROW_BYTES * rows + sum(columns, plainBytesOf);

/** `pages` is one buffer, since thousands that stay for a while keep the collector busy. */
type Workspace = { column: PlainColumn; sorted: SortedColumn; pages: ByteBuffer };

/** That of the thread's last task, until it is collected. Touching new memory costs as much as sorting into it. */
let spare: WeakRef<Workspace> | undefined;

function takeWorkspace(): Workspace {
  const workspace = spare?.deref();
  spare = undefined;
  return workspace ?? { column: new PlainColumn(), sorted: new SortedColumn(), pages: new ByteBuffer(0) };
}

/**
 * Writes each fragment's rows, in their order, as row groups of their own. It holds one column of one slice at a time.
 * It gives up if it cannot read a page, or if values that the inputs hold only once would not fit when they are repeated.
 */
export async function scatterRows(scattering: Scattering, check: () => void): Promise<FragmentRange[] | undefined> {
  const descriptor = openSync(scattering.path, 'w');
  const workspace = takeWorkspace();
  try {
    return await writeSlices(scattering, workspace, descriptor, check);
  } catch (error) {
    if (error instanceof DamagedPage || error instanceof TooLarge) return undefined;
    throw error;
  } finally {
    closeSync(descriptor);
    spare = new WeakRef(workspace);
  }
}

async function writeSlices(
  scattering: Scattering,
  { column, sorted, pages }: Workspace,
  descriptor: number,
  check: () => void,
): Promise<FragmentRange[]> {
  const { file, sliceBytes } = scattering;
  const settings = settingsOf(file);
  const elements = file.columns.map(elementOf);
  const ids = idsIn(scattering.ids);

  const encodeColumns = async (slice: InputGroup[], order: RowOrder, groups: OutputGroup[]) => {
    pages.length = 0;
    pages.reserve(Math.ceil(ROOM_FOR_PAGES * sum(slice, ({ columns }) => sum(columns, storedBytesOf))));
    for (const [at, element] of elements.entries()) {
      check();
      const sources = slice.map(({ columns }) => must(columns[at]));
      await column.load(sources, must(element.physical));
      sorted.sort(column, order, MOST_SLICES_HELD * sliceBytes - pages.length);
      const writer = new ChunkWriter(must(file.columns[at]).type, element, settings);
      encode(sorted, groups, writer, pages);
    }
  };

  const written: FragmentRange[] = [];
  const fragmentsAtOnce = Math.ceil(sliceBytes / CHUNK_BYTES / elements.length);
  for (const slice of slicesOf(scattering)) {
    const order = orderOf(await ids(sum(slice, ({ rows }) => rows)));
    for (const groups of roundsOf(order, fragmentsAtOnce)) {
      await encodeColumns(slice, order, groups);
      for (const group of groups) {
        const bytes = fileOf(group, elements, pages);
        const start = written.at(-1)?.end ?? 0;
        writeAll(descriptor, bytes);
        written.push({
          id: group.id,
          rows: group.end - group.first,
          start,
          end: start + sum(bytes, (each) => each.length),
        });
      }
    }
  }
  return written;
}

/** Slices of about equal size, since each gives every fragment a row group. */
function slicesOf({ inputs, sliceBytes }: Scattering): InputGroup[][] {
  const total = sum(inputs, weightOfGroup);
  const share = total / Math.ceil(total / sliceBytes);
  const slices: InputGroup[][] = [];
  let before = 0;
  for (const each of inputs) {
    if (before >= slices.length * share) slices.push([]);
    must(slices.at(-1)).push(each);
    before += weightOfGroup(each);
  }
  return slices;
}

/** Gives the next so many values of a column of integers. */
function idsIn(sources: ColumnSource[]): (amount: number) => Promise<Int32Array> {
  const pending = sources.toReversed();
  const column = new PlainColumn();
  let left: Int32Array = new Int32Array(0);
  const nextGroup = async () => {
    await column.load([must(pending.pop())], PHYSICAL.int32);
    return column.integers();
  };
  return async (amount) => {
    const ids = new Int32Array(amount);
    for (let filled = 0; filled < amount; ) {
      if (left.length === 0) left = await nextGroup();
      const taken = left.subarray(0, amount - filled);
      ids.set(taken, filled);
      filled += taken.length;
      left = left.subarray(taken.length);
    }
    return ids;
  };
}

/** The slice is read once for each round, so that the chunks in memory do not grow with the number of fragments. */
function* roundsOf({ firsts }: RowOrder, fragmentsAtOnce: number): Generator<OutputGroup[]> {
  let groups: OutputGroup[] = [];
  for (const [id, end] of firsts.subarray(1).entries()) {
    for (let first = must(firsts[id]); first < end; first += GROUP_ROWS)
      groups.push({ id, first, end: Math.min(end, first + GROUP_ROWS), chunks: [] });
    if (groups.length < fragmentsAtOnce) continue;
    yield groups;
    groups = [];
  }
  if (groups.length > 0) yield groups;
}

/** Gives each group its chunk of the column. */
function encode(column: SortedColumn, groups: OutputGroup[], writer: ChunkWriter, pages: ByteBuffer): void {
  const vector = new Vector();
  for (const group of groups) {
    for (let first = group.first; first < group.end; first += ROWS_AT_ONCE) {
      const end = Math.min(group.end, first + ROWS_AT_ONCE);
      column.take(group.id, first, end, vector);
      writer.write(column.block, vector, end - first);
    }
    const { chunk, bytes } = writer.endChunk();
    chunk.start = pages.length;
    for (const each of bytes) pages.append(each);
    chunk.end = pages.length;
    group.chunks.push(chunk);
  }
}

function fileOf({ first, end, chunks }: OutputGroup, columns: Element[], { filled }: ByteBuffer): Buffer[] {
  let offset = MAGIC.length;
  const placed = chunks.map((chunk) => {
    const start = offset;
    offset += chunk.end - chunk.start;
    return { ...chunk, start, end: offset };
  });
  const groups = [{ rows: end - first, chunks: placed }];
  const footer = footerBytes({ columns, metadata: {}, groups, createdBy: CREATED_BY });
  return [MAGIC, ...chunks.map((chunk) => filled.subarray(chunk.start, chunk.end)), footer];
}
