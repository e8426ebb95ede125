import picomatch from 'picomatch';
import { isWithin } from '../../infra/store/location.ts';
import { splitDatasetName } from '../../jobs/definition/dataset-name.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { datasetsWrittenBy } from '../../jobs/definition/job.ts';
import { originKeys } from '../../jobs/definition/source-origin.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { type Diagnostic, diagnostic, messagesOf } from '../../jobs/diagnostics.ts';
import { leavesOf } from '../../jobs/plan/source-names.ts';
import { quoted } from '../../jobs/wording.ts';
import type { SchedulerServices } from '../services.ts';
import { readInputs } from '../triggers/inputs.ts';
import { type Conflict, checkWorkable, unlessBadData } from '../workable.ts';
import type { Entry } from './entries.ts';

/** A dataset that a job of the deployment has yet to publish, at all or as it is now defined. */
export interface ComingDataset {
  dataset: string;
  publisher: string;
  exists: boolean;
}

/** A table is looked up among the datasets that exist, so one that is still to come is known only by its name. */
function namesTable({ in: place }: Job, table: string, dataset: string): boolean {
  if (place !== undefined && !dataset.startsWith(`${place}/`)) return false;
  const dotted = dataset.replaceAll('/', '.');
  const isQualified = `.${dotted}`.endsWith(`.${table.replaceAll('/', '.')}`);
  return isQualified || (table.includes('*') && picomatch.isMatch(splitDatasetName(dataset).dataset, table));
}

async function reads(
  { catalog, reader }: SchedulerServices,
  job: Job,
  source: Source,
  dataset: string,
): Promise<boolean> {
  if (source.table !== undefined) return namesTable(job, source.table, dataset);
  if (source.path === undefined) return source.dataset === dataset;
  // Following a path's links costs requests, and this is asked for every pair of jobs.
  if (!isWithin(source.path, catalog.layout.root)) return false;
  const inputs = await reader.inputFinder([dataset])({ ...job, sources: [source] });
  return inputs.reads.includes(dataset);
}

/** The job's sources that are still to come, each with its dataset. */
async function awaitedBy(
  services: SchedulerServices,
  job: Job,
  coming: ComingDataset[],
): Promise<Map<Source, ComingDataset>> {
  const awaited = new Map<Source, ComingDataset>();
  for (const source of leavesOf(job.sources)) {
    for (const each of coming) {
      if (each.publisher !== job.name && (await reads(services, job, source, each.dataset))) awaited.set(source, each);
    }
  }
  return awaited;
}

/** What is not there yet, what a changed job writes, and what is made from either. */
export async function datasetsToCome(services: SchedulerServices, entries: Entry[]): Promise<ComingDataset[]> {
  const existing = new Set((await services.catalog.list()).map(({ name }) => name));
  const outputsOf = ({ job }: Entry): ComingDataset[] =>
    datasetsWrittenBy(job).map((dataset) => ({ dataset, publisher: job.name, exists: existing.has(dataset) }));
  const reached = new Set(entries.filter((entry) => entry.isChanged));
  // A loop over a set also visits what is added on the way.
  for (const upstream of reached) {
    for (const entry of entries.filter((each) => !reached.has(each))) {
      if ((await awaitedBy(services, entry.job, outputsOf(upstream))).size > 0) reached.add(entry);
    }
  }
  return entries.flatMap((entry) => outputsOf(entry).filter(({ exists }) => reached.has(entry) || !exists));
}

/** What the jobs that this one runs after have yet to publish for the first time. */
export async function datasetsToComeFromInputs(
  { ledger, catalog }: SchedulerServices,
  job: Job,
): Promise<ComingDataset[]> {
  const coming: ComingDataset[] = [];
  for (const { name, job: input } of await readInputs(ledger, job)) {
    for (const dataset of input ? datasetsWrittenBy(input) : [])
      if (!(await catalog.current(dataset))) coming.push({ dataset, publisher: name, exists: false });
  }
  return coming;
}

/** The messages for those of a job's other sources that are missing. No deployment mends these. */
async function missingAmong({ reader }: SchedulerServices, job: Job, sources: Source[], signal: AbortSignal) {
  if (sources.length === 0) return [];
  const places = sources.map(originKeys);
  const plan = await unlessBadData(reader.plan({ sources: places, in: job.in }, signal));
  return messagesOf(plan?.conflicts.filter(({ code }) => code === 'not_found') ?? []);
}

/** Checks that a job can work, and lets pass the conflicts that the datasets still to come may settle. */
export async function checkWorkableWhenReady(
  services: SchedulerServices,
  { job, definition }: Pick<Entry, 'job' | 'definition'>,
  coming: ComingDataset[],
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const awaited = await awaitedBy(services, job, coming);
  if (awaited.size === 0) return checkWorkable(services, definition, signal);
  const others = leavesOf(job.sources).filter((source) => !awaited.has(source) && !source.rows);
  const pickTransient = async (conflicts: Conflict[]) => {
    const missing = conflicts.length > 0 ? await missingAmong(services, job, others, signal) : [];
    return conflicts.filter(({ code, message }) => code !== 'refused' && !missing.includes(message));
  };
  const notices = await checkWorkable(services, definition, signal, pickTransient);
  const absent = [...new Set(awaited.values())].filter(({ exists }) => !exists);
  // Without a source, the plan can say nothing useful about columns.
  if (absent.length === 0) return notices;
  return absent.map(({ dataset, publisher }) =>
    diagnostic(
      'source_to_come',
      `The job ${quoted(publisher)} has yet to publish ${dataset}, so columns are checked at the first run.`,
    ),
  );
}
