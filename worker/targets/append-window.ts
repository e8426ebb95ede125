import { digestOf } from '../../infra/catalog/digest.ts';
import { selectionOfBatch, selectsAlike } from '../../infra/catalog/selections.ts';
import { nameOf } from '../../infra/store/location.ts';
import { groupBy } from '../../jobs/collections.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { diagnostic, mention, permit, say, setting } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Batch, Version } from '../../jobs/records/version.ts';
import { overlaps, type Period, sameWindow, type Window } from '../../jobs/time/time-range.ts';
import { count, listed } from '../../jobs/wording.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import {
  filledBatches,
  goneInputs,
  inputNameOf,
  isAsRecorded,
  isFileOf,
  presentFiles,
  recordsOf,
  tablesOf,
} from './input-records.ts';
import { contradict } from './path-facts.ts';
import { isUnrecorded } from './renamed-jobs.ts';
import type { Batching, BatchRequest } from './target.ts';

const inWords = ({ from, before }: Window) => `${from} to ${before}`;

/** Says of the job's windows from release 0.1.0 how they were picked, before an edit of its zone makes that unknowable. */
export function withZones(version: Version, job: Job): Version {
  const filled = filledBatches(version);
  const batches = version.batches.map((batch) => {
    if (batch.job !== job.name || !batch.window || batch.timezone) return batch;
    // A window without rows took no date by any rule.
    return { ...batch, timezone: job.timezone, datesByStart: filled.has(batch.key) || undefined };
  });
  return { ...version, batches };
}

export function publishedPeriods(version: Version | undefined, job: Job): Period[] {
  return (version?.batches ?? []).flatMap(
    ({ job: owner, window, timezone = job.timezone, bounds = [], datesByStart }) =>
      owner === job.name && window ? [{ window, timezone, bounds, datesByStart }] : [],
  );
}

/** The run's window as one batch, in place of any that it was published as before. */
export function appendWindow(request: BatchRequest): Batching {
  const { job, base, moment, cause } = request;
  const all = base?.batches ?? [];
  const again = cause === 'submission' ? undefined : earlierBatch(request);
  const { sources, loads } = withoutLoadedFiles(request);
  const batch: Batch = {
    key: digestOf([job.name, 'window', JSON.stringify(moment.window)]),
    job: job.name,
    kind: 'window',
    window: must(moment.window),
    inputs: recordsOf({ ...request, sources }),
  };
  return { kept: all.filter((each) => each !== again), added: [batch], revised: isUnrecorded(request), sources, loads };
}

function earlierBatch(request: BatchRequest): Batch | undefined {
  const { job, base, permissions, report } = request;
  const window = must(request.moment.window);
  const touched =
    base?.batches.filter((batch) => batch.job === job.name && batch.window && overlaps(batch.window, window)) ?? [];
  const clash = touched.find((batch) => !sameWindow(must(batch.window), window));
  if (clash) {
    throw new UnionyardError(
      'refused',
      `The window ${inWords(window)} partly overlaps ${inWords(must(clash.window))}, which ${job.target.dataset} already holds, so some rows would be there twice. Backfill that time to run the window as it was published.`,
    );
  }
  // A merge takes no row away because its file is gone.
  if (job.target.mode === 'merge') return touched[0];
  const gone = listed(goneInputs(request, touched).map(({ file }) => file));
  if (gone && !permissions.allowMissing) {
    throw new UnionyardError(
      'refused',
      diagnostic(
        'window_files_gone',
        say`The window ${inWords(window)} was made from files that are gone (${gone}), so running it again would lose their rows. Put them back, or ask with ${permit('allowMissing')}.`,
      ),
    );
  }
  if (gone)
    report.notices.push(diagnostic('replaced_without_files', `The window is replaced without the rows of ${gone}.`));
  return touched[0];
}

export function overlapsLoad(
  { job, moment }: Pick<BatchRequest, 'job' | 'moment'>,
  load: Batch,
  what: string,
): UnionyardError {
  const window = must(moment.window);
  return new UnionyardError(
    'refused',
    diagnostic(
      'window_overlaps_load',
      say`${job.target.dataset} already holds ${what} for the window ${inWords(window)}, from when ${load.job} loaded the same files, so they would be there twice. Load it again with ${mention('target.mode', 'replace')} and ${mention('time.before', window.from)} on its sources, and let the windows take over from there.`,
      { fix: setting('target.dataset') },
    ),
  );
}

/**
 * Leaves out the files whose every row the target has from a load, which is a batch that was not made by window. Of any
 * other file that a load has read, only the target's rows can tell whether it holds some of this window.
 */
function withoutLoadedFiles(request: BatchRequest): { sources: ResolvedSource[]; loads: Batch[] } {
  const { base, selection, catalog, report, job, cause } = request;
  if (!base) return { sources: request.sources, loads: [] };
  const isAlike = (batch: Batch) => selectsAlike(selectionOfBatch(base, batch) ?? selection, selection);
  const loaded = base.batches
    .filter((batch) => !batch.window && (batch.kind === 'replace' || isAlike(batch)))
    .flatMap((batch) => batch.inputs.map((input) => ({ batch, input })));
  const namesakes = groupBy(loaded, ({ input }) => nameOf(input.file));
  const present = new Set(presentFiles(request.sources).map((file) => inputNameOf(catalog, file)));
  // Rows that were loaded from a table may since have moved to any of its files.
  const tableLoads = new Map(
    tablesOf(request.sources).map((table) => [
      table,
      loaded.find(({ input }) => isFileOf(catalog, table, input) && !present.has(input.file)),
    ]),
  );
  const loadOf = (file: ResolvedFile) => {
    const name = inputNameOf(catalog, file);
    const alike = namesakes.get(nameOf(name)) ?? [];
    const hasMovedHere = ({ input }: (typeof alike)[number]) =>
      !present.has(input.file) && isAsRecorded(input, file) && !contradict(input.file, name);
    return alike.findLast(({ input }) => input.file === name) ?? alike.find(hasMovedHere);
  };

  const loads = new Set<Batch>();
  const skipped: string[] = [];
  const isHeldWhole = (file: ResolvedFile): boolean => {
    const load = loadOf(file);
    if (!load || !isAlike(load.batch) || !isAsRecorded(load.input, file) || file.published) return false;
    const recorded = selectionOfBatch(base, load.batch);
    return recorded ? recorded.range === undefined : file.span !== undefined;
  };
  const sources = request.sources.map((source) => {
    skipped.push(...source.files.filter(isHeldWhole).map((file) => file.label));
    const files = source.files.filter((file) => !isHeldWhole(file));
    for (const file of files) {
      const load = loadOf(file) ?? (file.table && tableLoads.get(file.table));
      // A merge keeps a row once, however often it comes.
      if (job.target.mode === 'merge') continue;
      if (load && file.span && cause !== 'submission')
        throw overlapsLoad(request, load.batch, `the rows of ${file.label}`);
      if (load) loads.add(load.batch);
    }
    return { ...source, files, others: source.others.filter((file) => !isHeldWhole(file)) };
  });
  if (skipped.length > 0) {
    report.notices.push(
      diagnostic(
        'not_read_again',
        `Not read again, because ${job.target.dataset} was loaded with all their rows: ${count(skipped.length, 'file')} (${listed(skipped)}).`,
      ),
    );
  }
  return { sources, loads: [...loads] };
}
