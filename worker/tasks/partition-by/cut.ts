import { createReadStream } from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import { groupBy, sum, unique } from '../../../jobs/collections.ts';
import { partFormatOf } from '../../../jobs/definition/job.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { tooManyFolders } from '../../../jobs/plan/partition-by.ts';
import { cast, rankAmong } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import type { FragmentRange, FragmentRows } from '../../formats/fragments.ts';
import { PART_FORMATS } from '../../formats/registry.ts';
import { askStreams, collect, inOrder } from '../query-streams.ts';
import type { Fragment } from '../results.ts';
import { fileStreams } from '../streams.ts';
import { type CutSink, type PartSink, partitionPlaces } from '../task.ts';
import type { Workbench } from '../workbench.ts';
import { storedPlaces, valuesIn, valueTextSql } from './values.ts';

/** A fragment before its file is in the store. */
export type LocalFragment = Omit<Fragment, 'file'>;

/**
 * Cuts the task's rows into a fragment for each folder and run, and writes them one after another to `path`. It gives
 * nothing if it was to read a job's own inputs, and they turn out to need the engine.
 */
export async function cutIntoFragments(
  bench: Workbench,
  sink: CutSink,
  path: string,
): Promise<LocalFragment[] | undefined> {
  const stored = storedPlaces(sink.part);
  const { numbered, fragments } = await numberFragments(bench, sink, await keysSql(bench, sink));
  const storedSink = { ...sink.part, columns: stored.map((at) => must(sink.part.columns[at])) };
  const counts = [...fragments].map(([id, { batches }]) => ({ id, rows: sum(batches, ({ rows }) => rows) }));
  const rows: FragmentRows = { numbered, stored, counts };
  if (sink.fromInputs && bench.tallies.some(({ rejected }) => rejected > 0)) return undefined;

  const format = PART_FORMATS[partFormatOf(sink.part.output)].fragments;
  const scattered = await format.scatter?.(bench, rows, storedSink, path);
  if (!scattered && sink.fromInputs) return undefined;
  const written = scattered ?? (await oneByOne(bench, rows, storedSink, path));
  const byId = groupBy(written, ({ id }) => id);
  for (const { id, rows } of counts) {
    if (sum(byId.get(id) ?? [], (each) => each.rows) !== rows)
      throw new UnionyardError('unbalanced', 'The rows of a partition folder do not add up. Nothing was published.');
  }
  return [...fragments].map(([id, fragment]) => ({
    ...fragment,
    ranges: must(byId.get(id)).map(({ start, end }) => ({ start, end })),
  }));
}

/** The query of the columns that name the folders, with each row's number from 0 as `_row`. */
async function keysSql(bench: Workbench, { part }: CutSink): Promise<string> {
  const places = partitionPlaces(part);
  const keysOf = <T>(all: T[]) => places.map((at) => must(all[at]));
  const streams = fileStreams(bench.task.streams).map((stream) => ({
    ...stream,
    projection: { ...stream.projection, values: keysOf(stream.projection.values) },
  }));
  const table = await collect(bench, streams, keysOf(bench.task.types));
  return `SELECT *, row_number() OVER () - 1 AS _row FROM (${inOrder(streams, table, places.length)})`;
}

/** The query of the task's rows, each with its number from 0 as `_row`. They are one scan. */
function rowsSql(bench: Workbench): Promise<string> {
  const numbered = async (select: string) => `SELECT *, row_number() OVER () - 1 AS _row FROM (${select})`;
  return askStreams(bench, bench.task.streams, false, numbered);
}

/** Gives each row the number of its fragment as `_id`, and says what each fragment holds, in the order of the numbers. */
async function numberFragments({ engine, newName }: Workbench, sink: CutSink, rows: string) {
  const places = partitionPlaces(sink.part);
  const columns = places.map((at) => must(sink.part.columns[at]));
  const typed = columns.map(({ type }, at) => cast(`c${at}`, type));
  const keys = typed.map((_, at) => `k${at}`);
  const folders = newName();
  const distinct = `SELECT DISTINCT ${typed.map((sql, at) => `${sql} AS k${at}`).join(', ')} FROM (${rows}) LIMIT ${sink.mostFolders + 1}`;
  const amount = await engine.count(
    `CREATE TEMP TABLE ${folders} AS SELECT *, row_number() OVER (ORDER BY ${keys.join(', ')}) - 1 AS _folder FROM (${distinct})`,
  );
  if (amount > sink.mostFolders) throw tooManyFolders(columns.map(({ name }) => name));
  const texts = columns.map((column, at) => valueTextSql(`k${at}`, column));
  const named = await engine.rows(`SELECT ${texts.join(', ')} FROM ${folders} ORDER BY _folder`);
  const values = named.map((row) => valuesIn(row, columns));

  const stretches = startsOf(sink.stretches);
  const runs = unique(stretches.map(({ run }) => run));
  const runStarts = runs.map((run) => must(stretches.find((stretch) => stretch.run === run)));
  const rank = (starts: { first: number }[]) =>
    rankAmong(
      '_row',
      starts.slice(1).map(({ first }) => String(first)),
    );
  const matches = typed.map((sql, at) => `${sql} IS NOT DISTINCT FROM k${at}`).join(' AND ');
  const numbered = `SELECT *, (_folder * ${runs.length} + ${rank(runStarts)})::INTEGER AS _id FROM (${rows}) JOIN ${folders} ON ${matches}`;

  const counts = await engine.rows(
    `SELECT _id, _folder, ${rank(stretches)} AS stretch, count(*) FROM (${numbered}) GROUP BY ALL ORDER BY _id, stretch`,
  );
  const fragments = new Map<number, Omit<LocalFragment, 'ranges'>>();
  for (const [id = 0, folder = 0, stretch = 0, rows = 0] of counts.map((row) => row.map(Number))) {
    const { run, batch } = must(stretches[stretch]);
    const fragment = fragments.get(id) ?? { run, values: must(values[folder]), batches: [] };
    fragment.batches.push({ key: batch, rows });
    fragments.set(id, fragment);
  }
  return { numbered, fragments };
}

/** The first row of each stretch, where neighbours of the same run and batch count as one. */
function startsOf(stretches: CutSink['stretches']): { run: number; batch: string; first: number }[] {
  const starts: ReturnType<typeof startsOf> = [];
  let first = 0;
  for (const { run, batch, rows } of stretches) {
    const open = starts.at(-1);
    if (open?.run !== run || open.batch !== batch) starts.push({ run, batch, first });
    first += rows;
  }
  return starts;
}

/** The way that suits every format and type: the engine sorts the rows, and writes each fragment by itself. */
async function oneByOne(
  bench: Workbench,
  { numbered, stored, counts }: FragmentRows,
  sink: PartSink,
  path: string,
): Promise<FragmentRange[]> {
  const sorted = bench.newName();
  const list = stored.map((place, at) => `c${place} AS c${at}`).join(', ');
  const rows = `(${await rowsSql(bench)}) JOIN (SELECT _id, _row FROM (${numbered})) USING (_row)`;
  await bench.engine.rows(`CREATE TEMP TABLE ${sorted} AS SELECT ${list} FROM ${rows} ORDER BY _id, _row`);
  // Scattering may have given up midway.
  await rm(path, { force: true });
  const types = stored.map((at) => must(bench.task.types[at]));
  const single = newPath(bench);
  const write = PART_FORMATS[partFormatOf(sink.output)].fragments.writer(
    { ...bench, task: { ...bench.task, types } },
    sink,
    single,
  );
  const written: FragmentRange[] = [];
  let first = 0;
  let start = 0;
  for (const { id, rows } of counts) {
    const found = await write(`SELECT * FROM ${sorted} WHERE rowid >= ${first} AND rowid < ${first + rows}`);
    const end = start + (await stat(single)).size;
    await writeFile(path, createReadStream(single), { flag: 'a' });
    await rm(single);
    written.push({ id, rows: must(found), start, end });
    first += rows;
    start = end;
  }
  return written;
}
