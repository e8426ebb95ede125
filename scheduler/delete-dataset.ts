import type { Catalog } from '../infra/catalog/catalog.ts';
import { beingPublished, deleteDataset, isListed } from '../infra/catalog/delete-dataset.ts';
import { lostParts } from '../infra/catalog/lost-parts.ts';
import { isBeingDeleted, newestNumber } from '../infra/catalog/newest-version.ts';
import { ownerOf } from '../infra/catalog/sweep-store.ts';
import type { Ledger } from '../infra/ledger/ledger.ts';
import { type Job, toJob } from '../jobs/definition/job.ts';
import { diagnostic, say } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { usageOf } from '../jobs/records/lineage.ts';
import type { DeletedDataset } from '../jobs/records/reports.ts';
import { listed, quoted } from '../jobs/wording.ts';
import type { Reader } from './services.ts';
import { openRuns } from './unfinished-runs.ts';

interface Services {
  catalog: Catalog;
  ledger: Ledger;
  reader: Pick<Reader, 'inputFinder'>;
  now(): number;
}

/** Deletes a dataset that no saved job and no run needs. */
export async function deleteUnusedDataset(services: Services, dataset: string): Promise<DeletedDataset> {
  const { catalog, ledger } = services;
  if (!(await isListed(catalog, dataset))) throw await catalog.missing(dataset);
  if (!(await isBeyondUse(catalog, dataset))) {
    await checkSavedJobs(services, dataset);
    await checkOpenRuns(services, dataset);
  }
  return deleteDataset(catalog, dataset, services.now(), async (id) => {
    const run = await ledger.run(ownerOf(id));
    return run && !run.finishedAt;
  });
}

/** Its deletion has begun, or its parts were removed by hand. Deleting it is then what lets its jobs go on. */
async function isBeyondUse(catalog: Catalog, dataset: string): Promise<boolean> {
  if (await isBeingDeleted(catalog, dataset)) return true;
  // A version that cannot be completed or read must not keep its dataset from being deleted.
  const version = await catalog.current(dataset).catch(() => undefined);
  if (!version || (await lostParts(catalog, dataset, version)).length < version.parts.length) return false;
  // A run may have replaced them in the meantime.
  return (await newestNumber(catalog, dataset)) === version.number;
}

async function useOf({ reader }: Services, job: Job, dataset: string): Promise<string | undefined> {
  const { reads } = await reader.inputFinder([dataset])(job);
  return usageOf({ reads, writes: job.target.dataset, errorsInto: job.errorsInto ?? null }, dataset);
}

async function checkSavedJobs(services: Services, dataset: string): Promise<void> {
  const uses: { name: string; words: string }[] = [];
  for (const { name, definition } of await services.ledger.list('job')) {
    const use = await useOf(services, toJob(definition), dataset);
    if (use) uses.push({ name, words: `the job ${quoted(name)} ${use}` });
  }
  const [first] = uses;
  if (!first) return;
  const reasons = listed(uses.map(({ words }) => words));
  const deleteJob = { kind: 'command', command: 'jobs delete', name: first.name } as const;
  const message = say`${dataset} is not deleted, because ${reasons}. Change the job, or use ${deleteJob}; pausing it is not enough.`;
  throw new UnionyardError('refused', diagnostic('dataset_in_use', message));
}

async function checkOpenRuns(services: Services, dataset: string): Promise<void> {
  for await (const run of openRuns(services.ledger)) {
    if (await useOf(services, toJob(run.definition), dataset)) throw beingPublished(dataset, run.id);
  }
}
