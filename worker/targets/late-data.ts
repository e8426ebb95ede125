import type { Catalog } from '../../infra/catalog/catalog.ts';
import { groupBy, sum, unique } from '../../jobs/collections.ts';
import type { Job } from '../../jobs/definition/job.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { backfill, diagnostic, say } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { spanEndsIn } from '../../jobs/time/dated-paths.ts';
import { publishedBounds, scaleOf } from '../../jobs/time/periods.ts';
import { type Bounds, type Scale, sameWindow, type Window } from '../../jobs/time/time-range.ts';
import { count, listed } from '../../jobs/wording.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import { piecesOf } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import type { DeltaTable, ResolvedFile } from '../sources/resolved-file.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { countTimes, type TimeCounts } from './count-times.ts';
import { TimeRanges } from './file-times.ts';
import { checkOf, inputNameOf, isAsRecorded, isFileOf, recordOf, tableNameOf } from './input-records.ts';
import type { FilesBySource, Prepared } from './target.ts';

interface Late {
  file: string;
  window: Window;
  rows?: number;
}

export interface Lateness {
  notices: Diagnostic[];
  /** What the run's own window is made from. */
  inputs: InputRecord[];
  checked: string[];
  times: TimeRanges;
  /** The files whose times show that they did not come for the run's window. */
  ofOtherWindows: FilesBySource;
}

const liesOutside = ({ range }: TimeCounts, { from, before }: Bounds): boolean =>
  !range || range[1] < from || range[0] >= before;

/** A file that comes without rows, or with only those that are published, is how a feed tells of a quiet window. */
const hasNothingNew = ({ range }: TimeCounts, published: { taken: Bounds }[]): boolean =>
  !range || published.some(({ taken }) => range[1] >= taken.from && range[1] < taken.before);

/** Looks for data that belongs to windows which the job has already published. It says so on every run, until they are run again. */
export async function findLateData(
  { job, plan, base, moment }: Prepared,
  catalog: Catalog,
  stage: RunStage,
): Promise<Lateness> {
  const batches = new Map(
    base?.batches.filter((batch) => batch.job === job.name).map((batch) => [batch.window, batch]),
  );
  const publishedFor = (source: string, scale: Scale): (Batch & { window: Window; taken: Bounds })[] =>
    publishedBounds(moment.published ?? [], source, scale)
      .filter(({ window }) => !sameWindow(window, must(moment.window)))
      .map(({ window, bounds }) => ({ ...must(batches.get(window)), window, taken: bounds }));
  const checked = new Set(base?.checked.find((entry) => entry.job === job.name)?.files);
  const times = new TimeRanges(plan, base, job.name);
  const inputs = new Map<string, InputRecord>();
  // A table counts as one input, like a dataset, so that rows which have only moved to another file are not late.
  const countedAs = (file: ResolvedFile): InputRecord =>
    file.table ? { file: tableNameOf(catalog, file.table), size: 0, stamp: '' } : recordOf(catalog, file);
  const late: Late[] = [];
  const counted: ResolvedFile[] = [];
  const ofOtherWindows: FilesBySource = new Map();
  const quiet: string[] = [];
  const timeless: { file: string; rows: number }[] = [];

  for (const feed of sourceFeeds(plan.feeds)) {
    const source = must(plan.sources[feed.origin.index]);
    if (!feed.origin.window?.period) {
      for (const file of source.files)
        inputs.set(inputNameOf(catalog, file), { ...recordOf(catalog, file), rows: file.table?.rowsOf(file.location) });
      const others = source.definition?.time?.last === 'period' ? source.others : [];
      const published = publishedFor(source.name, 'path');
      const byBatch = groupBy(others, ({ span }) => published.find(({ taken }) => span && spanEndsIn(span, taken)));
      for (const [batch, files] of byBatch)
        if (batch)
          late.push(...lateFiles(files, batch, catalog).map(({ label }) => ({ file: label, window: batch.window })));
      continue;
    }
    const { from, before, read } = feed.origin.window;
    const published = publishedFor(source.name, scaleOf(read.type));
    const bounds = { from: must(from), before: must(before) };
    const ranges = [bounds, ...published.map((batch) => batch.taken)];
    const groups = [...groupBy(source.files.entries(), ([, file]) => countedAs(file).file).values()];
    const sourceInputs = groups.map((entries) => {
      const isChecked = entries.every(([, file]) => checked.has(checkOf(file)));
      const toCount = entries.filter(([, file]) => !isChecked || !times.isOutside(file));
      return { files: entries.map(([, file]) => file), isChecked, toCount };
    });
    const wanted = sourceInputs.flatMap(({ toCount, isChecked }) => toCount.map(([at]) => ({ at, isChecked })));
    const counts = await countFiles(plan, feed, wanted, ranges, catalog, stage);
    for (const [file, found] of counts) times.learn(file, found);
    const elsewhere = new Set<string>();
    ofOtherWindows.set(source.name, elsewhere);

    for (const { files, isChecked, toCount } of sourceInputs) {
      const own = toCount.map(([, file]) => must(counts.get(file)));
      const rowsIn = (range: number) => sum(own, ({ rows }) => rows[range] ?? 0);
      const nulls = isChecked ? 0 : sum(own, (each) => each.nulls);
      const first = must(files[0]);
      const record = countedAs(first);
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
  const notices = noticesOf(job, late);
  if (quiet.length > 0)
    notices.push(diagnostic('window_without_rows', `No row of ${listed(quiet)} lies in the run's window.`));
  if (timeless.length > 0)
    notices.push(
      diagnostic(
        'rows_without_time',
        `No window takes a row without a time: ${count(
          sum(timeless, (each) => each.rows),
          'row',
        )} in ${listed(timeless.map((each) => each.file))}.`,
      ),
    );
  return { notices, inputs: [...inputs.values()], checked: unique(counted.map(checkOf)), times, ofOtherWindows };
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

/** The rows of these files of a source in each range. Of one that was looked through before, only the first range is sure. */
async function countFiles(
  plan: Plan,
  { origin }: Feed & { origin: { kind: 'source' } },
  wanted: { at: number; isChecked: boolean }[],
  ranges: Bounds[],
  { store }: Catalog,
  stage: RunStage,
): Promise<Map<InspectedFile, TimeCounts>> {
  const { files, slots } = must(plan.sources[origin.index]);
  const cutting = { store, sizing: plan.sizing, exact: false };
  const cut = await Promise.all(
    wanted.map(({ at, isChecked }) =>
      piecesOf(must(files[at]), must(slots[at]), isChecked ? origin.window : undefined, cutting),
    ),
  );
  const pieces = cut.map((each) => each.pieces);
  const counts = await countTimes({ origin, time: must(origin.window).read }, pieces, ranges, plan, stage);
  return new Map(wanted.map(({ at }, place) => [must(files[at]), must(counts[place])]));
}

function noticesOf(job: Job, late: Late[]): Diagnostic[] {
  const stretches: (Window & { late: Late[] })[] = [];
  for (const each of late.sort((a, b) => Date.parse(a.window.from) - Date.parse(b.window.from))) {
    const open = stretches.at(-1);
    if (open && each.window.from <= open.before)
      Object.assign(open, { before: each.window.before, late: [...open.late, each] });
    else stretches.push({ ...each.window, late: [each] });
  }
  return stretches.map(({ from, before, late: found }) => {
    const rows = found.reduce((total, each) => total + (each.rows ?? 0), 0);
    const files = `${rows > 0 ? `${count(rows, 'row')} in ` : ''}${listed(unique(found.map((each) => each.file)))}`;
    return diagnostic(
      'late_data',
      say`Late data for ${from} to ${before}, which is already published: ${files}. To take it in: ${backfill(job.name, { from, before }, true)}`,
    );
  });
}
