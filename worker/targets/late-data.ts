import type { Catalog } from '../../infra/catalog/catalog.ts';
import { groupBy, sum, unique } from '../../jobs/collections.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { spanEndsIn } from '../../jobs/time/dated-paths.ts';
import { publishedBounds, scaleOf } from '../../jobs/time/periods.ts';
import { type Bounds, type Scale, sameWindow, type Window } from '../../jobs/time/time-range.ts';
import type { PlannedSource } from '../planning/plan.ts';
import type { DeltaTable, ResolvedFile } from '../sources/resolved-file.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { countTimesOfFiles, type TimeCounts } from './count-times.ts';
import { TimeRanges } from './file-times.ts';
import { checkOf, inputNameOf, isAsRecorded, isFileOf, recordOf, tableNameOf } from './input-records.ts';
import { type Late, lateNotices, quietNotices, timelessNotices } from './late-notices.ts';
import type { FilesBySource, Prepared } from './target.ts';

export interface Lateness {
  notices: Diagnostic[];
  /** What the run's own window is made from. */
  inputs: InputRecord[];
  checked: string[];
  times: TimeRanges;
  /** The files whose times show that they did not come for the run's window. */
  ofOtherWindows: FilesBySource;
}

/** What is gathered while a job's sources are gone through. */
interface LateSearch extends Pick<Lateness, 'times' | 'ofOtherWindows'> {
  /** The files in which earlier runs have found nothing late. */
  checked: Set<string>;
  /** Those in which this run has found nothing late. */
  counted: ResolvedFile[];
  inputs: Map<string, InputRecord>;
  late: Late[];
  /** The sources whose files have come, and have no row in the window. */
  quiet: string[];
  timeless: { file: string; rows: number }[];
}

const liesOutside = ({ range }: TimeCounts, { from, before }: Bounds): boolean =>
  !range || range[1] < from || range[0] >= before;

/** A file that comes without rows, or with only those that are published, is how a feed tells of a quiet window. */
const hasNothingNew = ({ range }: TimeCounts, published: { taken: Bounds }[]): boolean =>
  !range || published.some(({ taken }) => range[1] >= taken.from && range[1] < taken.before);

/** Looks for data that belongs to windows which the job has already published. It says so on every run, until they are run again. */
export async function findLateData(prepared: Prepared, catalog: Catalog, stage: RunStage): Promise<Lateness> {
  const { job, plan, base } = prepared;
  const search: LateSearch = {
    checked: new Set(base?.checked.find((entry) => entry.job === job.name)?.files),
    times: new TimeRanges(plan, base, job.name),
    inputs: new Map(),
    late: [],
    counted: [],
    ofOtherWindows: new Map(),
    quiet: [],
    timeless: [],
  };
  for (const feed of sourceFeeds(plan.feeds)) {
    if (feed.origin.window?.period) await searchByRows(prepared, feed, search, catalog, stage);
    else searchByPaths(prepared, must(plan.sources[feed.origin.index]), search, catalog);
  }

  const { late, quiet, timeless, inputs, counted, times, ofOtherWindows } = search;
  const notices = [...lateNotices(job, late), ...quietNotices(quiet), ...timelessNotices(timeless)];
  return { notices, inputs: [...inputs.values()], checked: unique(counted.map(checkOf)), times, ofOtherWindows };
}

/** The job's other windows, each with the values that it took from the source. */
function publishedBatches(
  { job, base, moment }: Prepared,
  source: string,
  scale: Scale,
): (Batch & { window: Window; taken: Bounds })[] {
  const own = base?.batches.filter((batch) => batch.job === job.name) ?? [];
  const batches = new Map(own.map((batch) => [batch.window, batch]));
  return publishedBounds(moment.published ?? [], source, scale)
    .filter(({ window }) => !sameWindow(window, must(moment.window)))
    .map(({ window, bounds }) => ({ ...must(batches.get(window)), window, taken: bounds }));
}

/** For a source that picks whole files, by the dates in their paths or not at all. */
function searchByPaths(
  prepared: Prepared,
  source: PlannedSource,
  { inputs, late }: LateSearch,
  catalog: Catalog,
): void {
  for (const file of source.files)
    inputs.set(inputNameOf(catalog, file), { ...recordOf(catalog, file), rows: file.table?.rowsOf(file.location) });
  const others = source.definition?.time?.last === 'period' ? source.others : [];
  const published = publishedBatches(prepared, source.name, 'path');
  const byBatch = groupBy(others, ({ span }) => published.find(({ taken }) => span && spanEndsIn(span, taken)));
  for (const [batch, files] of byBatch)
    if (batch)
      late.push(...lateFiles(files, batch, catalog).map(({ label }) => ({ file: label, window: batch.window })));
}

/** A table counts as one input, like a dataset, so that rows which have only moved to another file are not late. */
const countedAs = (catalog: Catalog, file: ResolvedFile): InputRecord =>
  file.table ? { file: tableNameOf(catalog, file.table), size: 0, stamp: '' } : recordOf(catalog, file);

/** For a source that picks rows by a column. An input is late if it has more rows of a window than that was made from. */
async function searchByRows(
  prepared: Prepared,
  feed: Feed & { origin: { kind: 'source' } },
  search: LateSearch,
  catalog: Catalog,
  stage: RunStage,
): Promise<void> {
  const { plan } = prepared;
  const { checked, times, inputs, late, counted, ofOtherWindows, quiet, timeless } = search;
  const source = must(plan.sources[feed.origin.index]);
  const { from, before, read } = must(feed.origin.window);
  const published = publishedBatches(prepared, source.name, scaleOf(read.type));
  const bounds = { from: must(from), before: must(before) };
  const ranges = [bounds, ...published.map((batch) => batch.taken)];
  const groups = [...groupBy(source.files.entries(), ([, file]) => countedAs(catalog, file).file).values()];
  const sourceInputs = groups.map((entries) => {
    const isChecked = entries.every(([, file]) => checked.has(checkOf(file)));
    const toCount = entries.filter(([, file]) => !isChecked || !times.isOutside(file));
    return { files: entries.map(([, file]) => file), isChecked, toCount };
  });
  const wanted = sourceInputs.flatMap(({ toCount, isChecked }) => toCount.map(([at]) => ({ at, isChecked })));
  const counts = await countTimesOfFiles(plan, feed, wanted, ranges, catalog, stage);
  for (const [file, found] of counts) times.learn(file, found);
  const elsewhere = new Set<string>();
  ofOtherWindows.set(source.name, elsewhere);

  for (const { files, isChecked, toCount } of sourceInputs) {
    const own = toCount.map(([, file]) => must(counts.get(file)));
    const rowsIn = (range: number) => sum(own, ({ rows }) => rows[range] ?? 0);
    const nulls = isChecked ? 0 : sum(own, (each) => each.nulls);
    const first = must(files[0]);
    const record = countedAs(catalog, first);
    const label = first.published || first.table ? record.file : first.label;
    if (nulls > 0) timeless.push({ file: label, rows: nulls });
    if (rowsIn(0) > 0)
      inputs.set(record.file, { ...record, rows: Math.max(rowsIn(0), inputs.get(record.file)?.rows ?? 0) });
    const more = (isChecked ? [] : published).map((batch, at) => ({
      file: label,
      window: batch.window,
      rows: rowsIn(at + 1) - (batch.inputs.find((input) => input.file === record.file)?.rows ?? 0),
    }));
    late.push(...more.filter((each) => each.rows > 0));
    const isLate = more.some((each) => each.rows > 0);
    if (!isLate) counted.push(...files);
    const isQuiet = !isChecked && !isLate && own.every((each) => hasNothingNew(each, published));
    if (!isQuiet && own.every((each) => liesOutside(each, bounds)) && bounds.from < bounds.before)
      for (const { location } of files) elsewhere.add(location);
  }
  const hasRows = [...counts.values()].some(({ rows }) => rows[0]);
  const hasCome = source.files.some(({ location }) => !elsewhere.has(location));
  if (hasCome && !hasRows && bounds.from < bounds.before && !source.definition?.optional) quiet.push(source.name);
}

/** Of the files whose paths lie in a published window, those that it was not made from. */
function lateFiles(files: ResolvedFile[], { inputs }: Batch, catalog: Catalog): ResolvedFile[] {
  const isTaken = (file: ResolvedFile) =>
    inputs.some((input) => input.file === inputNameOf(catalog, file) && isAsRecorded(input, file));
  // A table moves rows to new files, so it is their number that tells.
  const hasNoMoreRows = (table: DeltaTable, own: ResolvedFile[]) => {
    const rows = sum(own, ({ location }) => table.rowsOf(location) ?? Infinity);
    return rows <= sum(inputs, (input) => (isFileOf(catalog, table, input) ? (input.rows ?? 0) : 0));
  };
  return [...groupBy(files, ({ table }) => table)].flatMap(([table, own]) =>
    table && hasNoMoreRows(table, own) ? [] : own.filter((file) => !isTaken(file)),
  );
}
