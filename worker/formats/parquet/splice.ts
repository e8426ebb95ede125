import pLimit from 'p-limit';
import { CopiedRanges } from '../../../infra/store/copied-ranges.ts';
import { sum } from '../../../jobs/collections.ts';
import type { Output } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import type { PartSink, Task } from '../../tasks/task.ts';
import type { Splice, SpliceBench } from '../format.ts';
import { hasManyTinyGroups } from '../inspection.ts';
import { mayProveFilters } from '../piece-statistics.ts';
import { assemble, type PlacedGroup } from './assemble.ts';
import { copiedCodecs } from './compressors.ts';
import { engineSchema } from './engine-schema.ts';
import { addFilteredRows } from './filtered-groups.ts';
import type { Element, RowGroup } from './footer.ts';
import { lossesOf } from './group-losses.ts';
import { leavesRead } from './group-table.ts';
import { mayLackKey } from './null-keys.ts';
import { openPiece } from './open-piece.ts';
import { labelled } from './output-schema.ts';
import { PageChecks } from './page-checks.ts';
import { encodeColumns, placeGroup, rowsLeft, type SpliceInput } from './splice-groups.ts';
import { partBounds } from './statistics.ts';
import { storedColumnsOf } from './stored-columns.ts';

// A Parquet column chunk is self-contained: only the footer says where it lies and what it is called. So a plain union
// can copy chunks as they are. A column that does not fit the result is encoded again, on its own, and so is a
// row group that loses rows.

/** A part with many row groups reads slowly if they have few rows on average. Those are better encoded as one. */
const MANY_GROUPS = 8;
const FEW_ROWS = 4096;
/** Splicing pays only if at least one in so many of the bytes that are read can be copied. */
const MOST_READ_PER_COPIED = 3;
/** A row group that loses rows is encoded in memory. A larger one is left to the engine, which cuts it up. */
const MOST_ENCODED_BYTES = 32 * 2 ** 20;

const mayFilter = ({ projection }: FileStream, piece: Piece) =>
  projection.filters.length === 0 || (!piece.lost && mayProveFilters(projection, piece));

export function maySplice({ sink, streams }: Task): boolean {
  const isPlain = (stream: Task['streams'][number]) =>
    stream.kind === 'files' &&
    stream.pieces.every((piece) => piece.file.format.kind === 'parquet' && !piece.drop && mayFilter(stream, piece));
  if (sink.kind !== 'part' || sink.plain || sink.output.format !== 'parquet') return false;
  if (streams.length === 0 || !streams.every(isPlain)) return false;
  const pieces = streams.flatMap((stream) => (stream.kind === 'files' ? stream.pieces : []));
  if (hasManyTinyGroups(pieces)) return false;
  const groups = sum(pieces, ({ groups }) => (groups ? groups.before - groups.from : 0));
  const rows = sum(pieces, (piece) => (piece.groups?.rows ?? 0) - (piece.lost?.rows ?? 0));
  const mayBeFew = groups > MANY_GROUPS || sum(pieces, (piece) => piece.lost?.rows ?? 0) > rows;
  return !mayBeFew || rows / groups >= FEW_ROWS;
}

/** The part as a stream of copied chunks, unless too little of it could be copied. */
export async function splice(bench: SpliceBench, sink: PartSink): Promise<Splice | undefined> {
  const pieces = bench.task.streams.flatMap((stream) =>
    stream.kind === 'files' ? stream.pieces.map((piece) => ({ piece, stream })) : [],
  );
  const schema = labelled(await engineSchema(bench, sink), sink.columns);
  const elements = schema.columns;
  const inputs = await pLimit(8).map(pieces, ({ piece, stream }) =>
    inputOf(bench, piece, stream, elements, sink.output),
  );
  if (!isWorthSplicing(inputs) || !(await addFilteredRows(bench, inputs, isTooLargeToEncode))) return undefined;

  const checks = new PageChecks();
  const copied = new CopiedRanges(inputs[0]?.groups.at(-1)?.chunks.at(-1)?.end);
  const written: Pick<RowGroup, 'chunks'>[] = [];
  async function* groups(): AsyncGenerator<PlacedGroup> {
    for (const input of inputs) {
      for (const group of input.groups) {
        const rows = rowsLeft(input, group);
        if (rows === 0) continue;
        const placed = input.losses.has(group)
          ? { rows, chunks: (await encodeColumns(bench, input, group, input.stream.projection.values)).flat() }
          : await placeGroup(bench, input, group, elements, checks);
        written.push({ chunks: placed.chunks.map(({ chunk }) => chunk) });
        yield placed;
      }
    }
  }
  async function* content(): AsyncGenerator<Uint8Array> {
    yield* assemble(bench.store, schema, groups(), bench.signal, copied);
    await checks.finish();
  }
  const rowsOf = (input: SpliceInput) => sum(input.groups, (group) => rowsLeft(input, group));
  return {
    content: Object.assign(content(), { copied }),
    bounds: () => partBounds(sink, elements, written),
    rows: sum(inputs, rowsOf),
    pieceRows: Object.fromEntries(inputs.map((input) => [input.piece.ordinal, rowsOf(input)])),
    inputs,
  };
}

async function inputOf(
  bench: SpliceBench,
  piece: Piece,
  stream: FileStream,
  elements: Element[],
  output: Output,
): Promise<SpliceInput> {
  const { file, footer, groups } = await openPiece(bench.store, piece);
  const codecs = copiedCodecs(output.compression);
  const hasCodec = (leaf: number) => groups.every(({ chunks }) => codecs.includes(must(chunks[leaf]).codec));
  const stored = storedColumnsOf(stream.projection.values, elements, piece, footer);
  const copies = stored.map((column) => (column?.leaves.every(hasCodec) ? column : undefined));
  const losses = await lossesOf(bench, piece, groups);
  return { piece: { ...piece, file }, stream, footer, groups, losses, output, copies };
}

const isTooLargeToEncode = ({ chunks }: RowGroup) => sum(chunks, (chunk) => chunk.plainBytes) > MOST_ENCODED_BYTES;

function isWorthSplicing(inputs: SpliceInput[]): boolean {
  const lacksKey = ({ stream, piece, footer, groups }: SpliceInput) =>
    mayLackKey(stream.projection.keys ?? [], piece, footer, groups);
  if (inputs.some(lacksKey)) return false;
  if (inputs.some(({ losses }) => [...losses.keys()].some(isTooLargeToEncode))) return false;

  const bytesOf = (leavesOf: (input: SpliceInput) => number[]) =>
    sum(inputs, (input) =>
      sum(input.groups, ({ chunks }) => sum(leavesOf(input), (leaf) => must(chunks[leaf]).plainBytes)),
    );
  const copied = bytesOf((input) => input.copies.flatMap((copy) => copy?.leaves ?? []));
  const read = bytesOf((input) => leavesRead(input, input.stream.projection.values));
  return read <= copied * MOST_READ_PER_COPIED;
}
