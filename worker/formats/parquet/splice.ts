import { readFile, rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { CopiedRanges } from '../../../infra/store/copied-ranges.ts';
import { sum } from '../../../jobs/collections.ts';
import type { Output } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import { sameType } from '../../../jobs/types/column-type.ts';
import { fileScope } from '../../engine/scan-sql.ts';
import { literal, noRowsSql } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import { valueSql } from '../../engine/value-sql.ts';
import { whereNow } from '../../sources/resolved-file.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import type { PartSink, Task } from '../../tasks/task.ts';
import type { Splice, SpliceBench } from '../format.ts';
import { hasManyTinyGroups } from '../inspection.ts';
import { mayProveFilters } from '../piece-statistics.ts';
import { assemble, type Placed, type PlacedGroup } from './assemble.ts';
import { readChunks } from './byte-ranges.ts';
import { compressorOf, copiedCodecs } from './compressors.ts';
import { storedConstant } from './constant-values.ts';
import { parquetOptions } from './engine-writer.ts';
import { addFilteredRows } from './filtered-groups.ts';
import { type Chunk, chunkPlaces, type Element, FAULTY_WRITERS, type RowGroup } from './footer.ts';
import { readFooter } from './footer-reading.ts';
import { type GroupLosses, lossesOf } from './group-losses.ts';
import { type GroupSource, groupTable, leavesRead } from './group-table.ts';
import { isTooLargeToHold, streamedChunk } from './large-chunks.ts';
import { localFooter } from './local-files.ts';
import { mayLackKey } from './null-keys.ts';
import { labelled } from './output-schema.ts';
import { PageChecks } from './page-checks.ts';
import { asOptional, constantChunk } from './pages.ts';
import { parquetFormatOf } from './reading.ts';
import { OPTIONAL, REQUIRED, storageOf } from './schema.ts';
import { partBounds } from './statistics.ts';
import { elementOf, isFlat } from './writing/elements.ts';

// A Parquet column chunk is self-contained: only the footer says where it lies and what it is called. So a plain union
// can copy chunks as they are. A column that does not fit the result is encoded again, on its own, and so is a
// row group that loses rows.

/** More row groups than this, of fewer rows than that on average, read slowly and are better encoded as one. */
const MANY_GROUPS = 8;
const FEW_ROWS = 4096;
/** A row group that loses rows is encoded in memory. A larger one is left to the engine, which cuts it up. */
const MOST_ENCODED_BYTES = 32 * 2 ** 20;

interface Input extends GroupSource {
  losses: GroupLosses;
  /** How the part is written. */
  output: Output;
  /** For each column of the result that can be copied: the places of its chunks, and whether it is required there. */
  copies: ({ leaves: number[]; required: boolean } | undefined)[];
}

const mayFilter = ({ projection }: FileStream, piece: Piece) =>
  projection.filters.length === 0 || (!piece.lost && mayProveFilters(projection, piece));

export function maySplice({ sink, streams }: Task): boolean {
  const isPlain = (stream: Task['streams'][number]) =>
    stream.kind === 'files' &&
    stream.pieces.every((piece) => piece.file.format.kind === 'parquet' && !piece.drop && mayFilter(stream, piece));
  if (
    sink.kind !== 'part' ||
    sink.plain ||
    sink.output.format !== 'parquet' ||
    streams.length === 0 ||
    !streams.every(isPlain)
  )
    return false;
  const pieces = streams.flatMap((stream) => (stream.kind === 'files' ? stream.pieces : []));
  if (hasManyTinyGroups(pieces)) return false;
  const groups = sum(pieces, ({ groups }) => (groups ? groups.before - groups.from : 0));
  const rows = sum(pieces, (piece) => (piece.groups?.rows ?? 0) - (piece.lost?.rows ?? 0));
  const mayBeFew = groups > MANY_GROUPS || sum(pieces, (piece) => piece.lost?.rows ?? 0) > rows;
  return !mayBeFew || rows / groups >= FEW_ROWS;
}

const schemas = new Map<string, Promise<Element[]>>();

/** How the engine stores these columns. A spliced part does the same, so that all parts of a version agree. */
function engineSchema(bench: SpliceBench, { columns, output }: PartSink): Promise<Element[]> {
  if (columns.every(({ type }) => isFlat(type))) return Promise.resolve(columns.map(elementOf));
  const select = noRowsSql(columns.map(({ type }) => type));
  const ask = async () => {
    const path = newPath(bench);
    await bench.engine.rows(`COPY (${select}) TO ${literal(path)} (${parquetOptions(output)})`);
    return (await localFooter(path)).footer.columns;
  };
  if (schemas.size > 100) schemas.clear();
  // Another task's failure, such as being cancelled, must not become this one's.
  const schema = schemas.get(select)?.catch(ask) ?? ask();
  schemas.set(select, schema);
  return schema;
}

/** The part as a stream of copied chunks, unless too little of it could be copied. */
export async function splice(bench: SpliceBench, sink: PartSink): Promise<Splice | undefined> {
  const pieces = bench.task.streams.flatMap((stream) =>
    stream.kind === 'files' ? stream.pieces.map((piece) => ({ piece, stream })) : [],
  );
  const schema = labelled(await engineSchema(bench, sink), sink.columns);
  const elements = schema.columns;
  const storage = elements.map(storageOf);
  const { output } = sink;
  const codecs = copiedCodecs(output.compression);
  const inputs = await pLimit(8).map(pieces, async ({ piece, stream }): Promise<Input> => {
    const file = await whereNow(bench.store, piece.file);
    const footer = await readFooter(bench.store, file, file.label);
    const groups = footer.groups.slice(piece.groups?.from, piece.groups?.before);
    const places = chunkPlaces(footer.columns);
    const copies = stream.projection.values.map((value, column) => {
      const slot = value.kind === 'read' ? piece.slots[value.column] : undefined;
      if (slot?.kind !== 'typed' || !sameType(slot.type, value.type) || FAULTY_WRITERS.test(footer.createdBy))
        return undefined;
      const leaves = places[slot.at];
      const decoding = parquetFormatOf(piece.file).decoded?.[slot.at]?.decoding;
      if (!leaves || (decoding && decoding.kind !== 'wkb')) return undefined;
      const readable = groups.every(({ chunks }) => leaves.every((leaf) => codecs.includes(must(chunks[leaf]).codec)));
      const element = must(footer.columns[slot.at]);
      const required = element.repetition === REQUIRED && element.children.length === 0;
      return readable && storageOf(required ? { ...element, repetition: OPTIONAL } : element) === storage[column]
        ? { leaves, required }
        : undefined;
    });
    return {
      piece: { ...piece, file },
      stream,
      footer,
      groups,
      losses: await lossesOf(bench, piece, groups),
      output,
      copies,
    };
  });

  const lacksKey = ({ stream, piece, footer, groups }: Input) =>
    mayLackKey(stream.projection.keys ?? [], piece, footer, groups);
  if (inputs.some(lacksKey)) return undefined;
  const isLarge = ({ chunks }: RowGroup) => sum(chunks, (chunk) => chunk.plainBytes) > MOST_ENCODED_BYTES;
  if (inputs.some(({ losses }) => [...losses.keys()].some(isLarge))) return undefined;

  const bytes = (leavesOf: (input: Input) => number[]) =>
    sum(inputs, (input) =>
      sum(input.groups, ({ chunks }) => sum(leavesOf(input), (leaf) => must(chunks[leaf]).plainBytes)),
    );
  if (
    bytes((input) => input.copies.flatMap((copy) => copy?.leaves ?? [])) * 3 <
    bytes((input) => leavesRead(input, input.stream.projection.values))
  )
    return undefined;
  if (!(await addFilteredRows(bench, inputs, isLarge))) return undefined;

  const checks = new PageChecks();
  const copied = new CopiedRanges(inputs[0]?.groups.at(-1)?.chunks.at(-1)?.end);
  const written: Pick<RowGroup, 'chunks'>[] = [];
  async function* groups(): AsyncGenerator<PlacedGroup> {
    for (const input of inputs) {
      for (const group of input.groups) {
        const rows = rowsLeft(input, group);
        if (rows === 0) continue;
        const placed = input.losses.has(group)
          ? { rows, chunks: (await encode(bench, input, group, input.stream.projection.values)).flat() }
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
  const rowsOf = (input: Input) => sum(input.groups, (group) => rowsLeft(input, group));
  return {
    content: Object.assign(content(), { copied }),
    bounds: () => partBounds(sink, elements, written),
    rows: sum(inputs, rowsOf),
    pieceRows: Object.fromEntries(inputs.map((input) => [input.piece.ordinal, rowsOf(input)])),
    inputs,
  };
}

const rowsLeft = ({ losses }: Input, group: RowGroup) => group.rows - (losses.get(group)?.rows ?? 0);

async function placeGroup(
  bench: SpliceBench,
  input: Input,
  group: RowGroup,
  elements: Element[],
  checks: PageChecks,
): Promise<PlacedGroup> {
  const { piece, copies, footer, output } = input;
  const { values } = input.stream.projection;
  const chunksOf = (leaves: number[]) => leaves.map((leaf) => must(group.chunks[leaf]));
  const isStreamed = isTooLargeToHold(group);
  // Once one column has to pass through memory, all do: a single read of the row group costs less than many.
  const held =
    !isStreamed && copies.some((copy) => copy?.required) ? chunksOf(copies.flatMap((copy) => copy?.leaves ?? [])) : [];
  const bytes = await readChunks(bench.store, piece.file, held);
  const placeOf = (chunk: Chunk) => ({ label: piece.file.label, footer, leaf: group.chunks.indexOf(chunk) });
  const check = (chunk: Chunk, own: Buffer) => checks.add(chunk, own, placeOf(chunk));
  for (const [at, chunk] of held.entries()) await check(chunk, must(bytes[at]));
  // Pages are given new headers and checksums only once they are known to be sound.
  if (held.length > 0) await checks.finish();
  const copied = (chunk: Chunk, required: boolean): Placed => {
    const origin = required || piece.file.member ? undefined : piece.file;
    if (isStreamed) return { ...streamedChunk(bench, piece.file, chunk, placeOf(chunk), required), origin };
    const own = bytes[held.indexOf(chunk)];
    if (!own) return { chunk, from: piece.file, origin, onRead: (read) => check(chunk, read) };
    return required ? asOptional(chunk, own) : { chunk, from: [own] };
  };
  const placed = values.map((value, column): Placed[] | undefined => {
    const [element, stored] = [must(elements[column]), storedConstant(value, piece)];
    if (stored !== undefined && element.children.length === 0)
      return [constantChunk(element, stored, group.rows, compressorOf(output.compression))];
    const copy = copies[column];
    return copy && chunksOf(copy.leaves).map((chunk) => copied(chunk, copy.required));
  });
  const rest = values.filter((_, column) => !placed[column]);
  const encoded = rest.length > 0 ? await encode(bench, input, group, rest) : [];
  return { rows: group.rows, chunks: placed.flatMap((chunks) => chunks ?? must(encoded.shift())) };
}

/** Has the engine compute some columns of one row group, and returns each one's chunks. */
async function encode(bench: SpliceBench, input: Input, group: RowGroup, values: Value[]): Promise<Placed[][]> {
  const { output } = input;
  const path = newPath(bench);
  const losses = input.losses.get(group);
  const needed = losses ? [...values, ...input.stream.projection.filters] : values;
  const { table, path: source } = await groupTable(bench, input, group, needed);
  const scope = fileScope([input.piece]);
  const list = values.map((value, at) => `${valueSql(value, scope)} AS c${at}`);
  await bench.engine.rows(
    `COPY (SELECT ${list.join(', ')} FROM ${losses?.without(table) ?? table}) TO ${literal(path)} (${parquetOptions(output)}, ROW_GROUP_SIZE ${group.rows + 4096})`,
  );
  const [{ footer }, bytes] = await Promise.all([localFooter(path), readFile(path)]);
  await Promise.all([rm(path), rm(source, { force: true })]);
  const { chunks } = must(footer.groups.find(({ rows }) => rows === rowsLeft(input, group)));
  const place = (chunk: Chunk): Placed => ({ chunk, from: [bytes.subarray(chunk.start, chunk.end)] });
  return chunkPlaces(footer.columns).map((places) => places.map((leaf) => place(must(chunks[leaf]))));
}
