import { readFile, rm } from 'node:fs/promises';
import type { Output } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import { fileScope } from '../../engine/scan-sql.ts';
import { literal } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import { valueSql } from '../../engine/value-sql.ts';
import type { SpliceBench } from '../format.ts';
import type { Placed, PlacedGroup } from './assemble.ts';
import { readChunks } from './byte-ranges.ts';
import { compressorOf } from './compressors.ts';
import { storedConstant } from './constant-values.ts';
import { parquetOptions } from './engine-writer.ts';
import { type Chunk, chunkPlaces, type Element, type RowGroup } from './footer.ts';
import type { GroupLosses } from './group-losses.ts';
import { type GroupSource, groupTable } from './group-table.ts';
import { isTooLargeToHold, streamedChunk } from './large-chunks.ts';
import { localFooter } from './local-files.ts';
import type { PageChecks } from './page-checks.ts';
import { asOptional, constantChunk } from './pages.ts';
import type { StoredColumn } from './stored-columns.ts';

/** A piece, and how its row groups get into the part. */
export interface SpliceInput extends GroupSource {
  losses: GroupLosses;
  /** How the part is written. */
  output: Output;
  /** For each column of the result, the one whose chunks can be copied for it. */
  copies: (StoredColumn | undefined)[];
}

export const rowsLeft = ({ losses }: SpliceInput, group: RowGroup) => group.rows - (losses.get(group)?.rows ?? 0);

/** A row group that keeps all its rows: each column is copied, made as a constant, or else encoded again. */
export async function placeGroup(
  bench: SpliceBench,
  input: SpliceInput,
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
  const encoded = rest.length > 0 ? await encodeColumns(bench, input, group, rest) : [];
  return { rows: group.rows, chunks: placed.flatMap((chunks) => chunks ?? must(encoded.shift())) };
}

/** Has the engine compute some columns of one row group, and returns each one's chunks. */
export async function encodeColumns(
  bench: SpliceBench,
  input: SpliceInput,
  group: RowGroup,
  values: Value[],
): Promise<Placed[][]> {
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
