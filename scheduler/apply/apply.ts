import { checkChains } from '../../jobs/definition/chains.ts';
import { type Job, toJob } from '../../jobs/definition/job.ts';
import { inputsOf } from '../../jobs/definition/trigger.ts';
import { diagnostic, messagesOf } from '../../jobs/diagnostics.ts';
import { checkEach, explain, UnionyardError } from '../../jobs/errors.ts';
import type { Applied, AppliedJob, Deployment } from '../../jobs/records/deployment.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import { quoted } from '../../jobs/wording.ts';
import { checkEdit } from '../job-edits.ts';
import { checkVersion, versionOf } from '../job-versions.ts';
import { removeJob } from '../jobs.ts';
import { saveJob } from '../save-job.ts';
import type { SchedulerServices } from '../services.ts';
import { checkAgainstAppends, checkAgainstSavedJobs } from '../shared-targets.ts';
import { checkWorkableWhenReady, datasetsToCome } from './coming-inputs.ts';
import { type Entry, entriesOf, outcomeOf, prunedBy } from './entries.ts';

/** Makes the recurring jobs match a deployment. Nothing changes until every job of it has passed every check. */
export async function apply(
  services: SchedulerServices,
  deployment: Deployment,
  by: string | undefined,
  signal: AbortSignal,
): Promise<Applied> {
  const { ledger } = services;
  const { dryRun = false } = deployment;
  const entries = await entriesOf(deployment, await ledger.list('job'));
  const coming = await datasetsToCome(services, entries);
  const outcomes = await checkEntries(entries, async (entry) => {
    // A job that stays as it is must not hold up a deployment because its folder is empty today.
    const notices = entry.isChanged ? await checkWorkableWhenReady(services, entry, coming, signal) : [];
    return outcomeOf(entry, messagesOf(notices));
  });

  // Planning can take a while, so the other jobs are looked at after it.
  const saved = await ledger.list('job');
  const pruned = prunedBy(deployment, entries, saved);
  const staying = saved.filter((job) => !pruned.includes(job));
  await checkTogether(services, entries, staying, pruned);

  if (!dryRun) {
    signal.throwIfAborted();
    // A job that is renamed must be gone before its successor starts.
    for (const { name } of pruned) await removeJob(services, name, by);
    for (const [at, { job, definition, origin, saved: seen }] of entries.entries()) {
      if (outcomes[at]?.action === 'unchanged') continue;
      await saveJob(services, job, definition, { by, origin, ifVersion: versionOf(seen) });
    }
  }
  const deletions = pruned.map(({ name }): AppliedJob => ({ name, action: 'delete', changes: [], notices: [] }));
  return { dryRun, jobs: [...outcomes, ...deletions] };
}

/** Checks the jobs against each other, and against the saved ones that stay. */
async function checkTogether(
  services: SchedulerServices,
  entries: Entry[],
  staying: SavedJob[],
  pruned: SavedJob[],
): Promise<void> {
  const stayingByName = new Map(staying.map((saved) => [saved.name, saved]));
  const before = staying.map((saved) => toJob(saved.definition));
  const changed = entries.filter((entry) => entry.isChanged).map((entry) => entry.job);
  const after = [...before.filter((job) => !changed.some(({ name }) => name === job.name)), ...changed];
  checkAgainstSavedJobs(before, changed);
  checkNotFollowed(pruned, after);
  checkChains(after);
  await checkEntries(entries, async ({ job, saved, isChanged }) => {
    checkVersion(job.name, stayingByName.get(job.name), versionOf(saved));
    if (!isChanged) return;
    await checkAgainstAppends(services, job);
    const itselfBefore = before.filter(({ name }) => name === job.name);
    await checkEdit(services, [...itselfBefore, ...after.filter((other) => other !== job)], job);
  });
}

function checkNotFollowed(pruned: SavedJob[], jobs: Job[]): void {
  const gone = new Set(pruned.map(({ name }) => name));
  const faults = jobs.flatMap((job) =>
    inputsOf(job)
      .filter((input) => gone.has(input))
      .map((input) =>
        diagnostic(
          'job_is_followed',
          `${quoted(job.name)} runs after ${quoted(input)}, which would be pruned. Put its file back, or take it out of "after".`,
        ),
      ),
  );
  if (faults.length > 0) throw new UnionyardError('refused', faults);
}

/** Reports the faults of all entries at once, each under its job file. */
function checkEntries<T>(entries: Entry[], check: (entry: Entry) => Promise<T>): Promise<T[]> {
  return checkEach(entries, (entry) =>
    check(entry).catch((cause) => {
      const { code, diagnostics } = explain(cause);
      const { file } = entry.origin;
      const placed = diagnostics.map(({ wording, ...found }) => ({
        file,
        ...found,
        message: `${file}: ${found.message}`,
      }));
      throw new UnionyardError(code, placed, { cause });
    }),
  );
}
