import { isDeepStrictEqual } from 'node:util';
import { unique } from '../jobs/collections.ts';
import { type Job, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { type KeyPath, pathInWords } from '../jobs/definition/schema-issues.ts';
import { messagesOf } from '../jobs/diagnostics.ts';
import { fromFailure, must, UnionyardError } from '../jobs/errors.ts';
import type { SavedJob, Submission } from '../jobs/records/job-record.ts';
import { summaryOf } from '../jobs/records/run-record.ts';
import { momentAt } from '../jobs/time/moment.ts';
import { lastFire, lastWindow, nextFires } from '../jobs/time/schedule.ts';
import { iso } from '../jobs/time/time-range.ts';
import { fireJob, scheduleOf } from './fire.ts';
import { checkEdit } from './job-edits.ts';
import { jobView } from './jobs.ts';
import { keyedRunId } from './run-ids.ts';
import type { SchedulerServices } from './services.ts';
import { checkAgainstAppends, checkAgainstSavedJobs } from './shared-targets.ts';
import { runOf, startRuns } from './start-run.ts';

/** Queues a one-time job, or saves a recurring one. A job that cannot work is refused now. */
export async function submit(
  services: SchedulerServices,
  definition: Definition,
  key: string | undefined,
  signal: AbortSignal,
): Promise<Submission> {
  const { ledger, now } = services;
  const job = validJob(definition);
  const id = key === undefined || job.cron !== undefined ? undefined : keyedRunId(key);
  const repeated = async () => {
    const run = id === undefined ? undefined : await ledger.run(id);
    if (run && !isDeepStrictEqual(run.definition, JSON.parse(JSON.stringify(definition))))
      throw new UnionyardError('refused', 'This Idempotency-Key was used before, for another job. Use a new key.');
    return run;
  };
  const earlier = await repeated();
  const notices = earlier ? [] : await checkWorkable(services, definition, signal);
  // Planning can take a while, so the other jobs are looked at after it.
  if (!earlier) {
    await checkAgainstSavedJobs(services, [job]);
    await checkAgainstAppends(services, job);
    await checkEdit(services, job);
  }
  if (job.cron !== undefined) return { run: null, notices, ...(await save(services, job, definition)) };

  const run =
    earlier ?? runOf(job, definition, momentAt(job, now()), now(), { trigger: 'submit', ...(id ? { id } : {}) });
  await startRuns(services, [run]);
  return { run: summaryOf((await repeated()) ?? run), job: null, changes: null, notices: [] };
}

async function checkWorkable(
  { reader }: SchedulerServices,
  definition: Definition,
  signal: AbortSignal,
): Promise<string[]> {
  const plan = await reader
    .plan(definition, signal, 'submission')
    .catch((error) => (error.code === 'bad_data' ? undefined : Promise.reject(error)));
  // A bad file may be mended by the time the job runs, and a type that is still a guess may turn out otherwise.
  const transient =
    plan?.conflicts.filter(({ code }) => code === 'bad_data' || (code === 'guessed' && !plan.certain)) ?? [];
  const permanent = plan?.conflicts.filter((conflict) => !transient.includes(conflict)) ?? [];
  if (permanent[0])
    throw fromFailure({
      code: permanent[0].code === 'guessed' ? 'conflict' : permanent[0].code,
      message: messagesOf(permanent).join('\n'),
      diagnostics: plan?.diagnostics.filter((_, at) => permanent.some((conflict) => conflict === plan.conflicts[at])),
    });
  return [
    ...transient.map(({ message }) => `As things are now, a run would fail: ${message}`),
    ...(plan?.notices.map(({ message }) => message) ?? []),
  ];
}

async function save(
  services: SchedulerServices,
  job: Job,
  definition: Definition,
): Promise<Pick<Submission, 'job' | 'changes'>> {
  const { ledger, now } = services;
  const before = await ledger.get('job', job.name);
  // What is due under the old definition runs under it.
  if (before) await fireJob(services, before);
  const hasRun = (await ledger.runs({ job: job.name, limit: 1 })).length > 0;
  const saved = await ledger.update('job', job.name, (current) => placed(job, definition, current, hasRun, now()));
  return {
    job: await jobView(services, must(saved)),
    changes: before ? differences(before.definition, definition, []) : null,
  };
}

function placed(
  job: Job,
  definition: Definition,
  current: SavedJob | undefined,
  hasRun: boolean,
  now: number,
): SavedJob {
  const schedule = scheduleOf(job);
  const updatedAt = iso(now);
  if (current && isDeepStrictEqual(scheduleOf(toJob(current.definition)), schedule))
    return { ...current, definition, updatedAt };
  // A first period is a whole one. After an edit, the next period starts where the last one ended.
  const continues =
    current && usesPeriod(job) && (hasRun || current.lastWindow !== null || Date.parse(current.next) <= now);
  const cursor = continues ? current.cursor : iso(lastFire(schedule, now));
  const next = iso(must(nextFires(schedule, Date.parse(cursor), 1)[0]));
  return {
    name: job.name,
    paused: false,
    createdAt: updatedAt,
    ...current,
    definition,
    cursor,
    next,
    lastWindow: continues
      ? (current.lastWindow ?? lastWindow(scheduleOf(toJob(current.definition)), Date.parse(cursor)))
      : null,
    since: continues ? current.since : cursor,
    updatedAt,
  };
}

function differences(before: unknown, after: unknown, path: KeyPath): string[] {
  if (
    before &&
    after &&
    typeof before === 'object' &&
    typeof after === 'object' &&
    Array.isArray(before) === Array.isArray(after)
  ) {
    const [a, b] = [before as Record<string, unknown>, after as Record<string, unknown>];
    return unique([...Object.keys(a), ...Object.keys(b)]).flatMap((key) =>
      differences(a[key], b[key], [...path, Array.isArray(before) ? Number(key) : key]),
    );
  }
  const shown = (value: unknown) => JSON.stringify(value)?.slice(0, 200) ?? '(not set)';
  return before === after ? [] : [`${pathInWords(path)}: ${shown(before)} -> ${shown(after)}`];
}
