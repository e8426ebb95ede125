import { type Ending, end } from '../../infra/catalog/decisions.ts';
import { type Coordination, ended, enqueueNext, finishRun, takeTurn } from '../../infra/ledger/turns.ts';
import type { Log } from '../../infra/log.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';
import { isFinished, type Run } from '../../jobs/records/run-record.ts';
import { momentOfRun } from '../../jobs/time/moment.ts';
import { iso, shifted } from '../../jobs/time/time-range.ts';
import { count } from '../../jobs/wording.ts';
import { run as runJob } from '../destinations/publish-run.ts';
import type { RunServices } from '../services.ts';
import { Progress } from '../stages/progress.ts';
import { Journal } from './journal.ts';
import type { Quarantine } from './quarantine.ts';

export interface Coordinator extends Coordination, RunServices {
  log: Log;
  worker: string;
  quarantine: Quarantine;
}

/** A run whose coordinator has died this often is taken to be the cause. */
const MOST_ATTEMPTS = 8;
const SUSPECT_AFTER = 3;
const CANCEL_POLL_MILLIS = 1000;

/** Takes a run that the queue has delivered to its end, unless `handOver` passes it to another process first. */
export async function coordinate(id: string, coordinator: Coordinator, handOver: AbortSignal): Promise<void> {
  const { ledger, worker, now } = coordinator;
  const waiting = await ledger.run(id);
  if (!waiting) return;
  if (isFinished(waiting.status)) return enqueueNext(coordinator, waiting.job);
  if (!(await takeTurn(coordinator, waiting))) return enqueueNext(coordinator, waiting.job);
  const begin = async () => {
    const started = (run: Run): Run => ({
      ...run,
      status: 'running',
      reason: null,
      worker,
      attempt: run.attempt + 1,
      startedAt: run.startedAt ?? iso(now()),
    });
    const run = await ledger.updateRun(id, (current) =>
      isFinished(current.status) || handOver.aborted ? undefined : started(current),
    );
    if (run) await runAttempt(run, coordinator, handOver);
  };
  return waiting.attempt >= SUSPECT_AFTER ? coordinator.quarantine.alone(begin) : begin();
}

async function runAttempt(run: Run, coordinator: Coordinator, handOver: AbortSignal): Promise<void> {
  const { ledger, log, now, worker } = coordinator;
  const journal = new Journal(run, ledger, log, now);
  const progress = new Progress(now, (snapshot) => journal.note(snapshot), run);
  const cancel = new AbortController();
  const cancelled = new UnionyardError('cancelled', 'The run was cancelled.');
  const abortIfEnded = (current: Pick<Run, 'id' | 'status'> | undefined) => {
    if (!current || (current.id === run.id && isFinished(current.status))) cancel.abort(cancelled);
  };
  const unwatch = ledger.watch(abortIfEnded);
  const poll = setInterval(() => ledger.run(run.id).then(abortIfEnded, () => {}), CANCEL_POLL_MILLIS);
  journal.say('info', run.attempt > 1 ? `Taken up again by ${worker}.` : `Started by ${worker}.`);
  try {
    const ending = await endingOf(
      run,
      coordinator,
      journal,
      progress,
      AbortSignal.any([cancel.signal, handOver]),
      cancelled,
    );
    if ('error' in ending)
      journal.say(
        ['cancelled', 'superseded', 'no_input'].includes(ending.error.code) ? 'warn' : 'error',
        ending.error.message,
      );
    else {
      for (const message of ending.outcome.notices) journal.say('info', `Notice: ${message}`);
      journal.say('info', `Succeeded: ${count(ending.outcome.rows ?? 0, 'row')}, version ${ending.outcome.version}.`);
    }
    await journal.flush();
    if (!(await finishRun(coordinator, run.id, (current) => ended(current, ending, now()))))
      await coordinator.queue.dropTasks(run.id);
  } catch (error) {
    // The run stays unfinished, and the sweep delivers it again. The process lived, so this attempt does not count against it.
    journal.say('warn', `Interrupted: ${explain(error).message}`);
    await journal.flush();
    await ledger.updateRun(run.id, (current) =>
      isFinished(current.status) || current.attempt !== run.attempt
        ? undefined
        : { ...current, attempt: current.attempt - 1 },
    );
  } finally {
    unwatch();
    clearInterval(poll);
  }
}

async function endingOf(
  run: Run,
  coordinator: Coordinator,
  journal: Journal,
  progress: Progress,
  signal: AbortSignal,
  cancelled: Error,
): Promise<Ending> {
  const { id, permissions } = run;
  const fail = (error: unknown) => end(coordinator.catalog, id, { error: explain(error).toJSON() });
  if (run.attempt > MOST_ATTEMPTS) {
    return fail(
      new UnionyardError(
        'task_crashed',
        `The process that worked on this run died ${MOST_ATTEMPTS} times. If it ran out of memory, lower UNIONYARD_MEMORY or give it more.`,
      ),
    );
  }
  let job: ReturnType<typeof validJob>;
  try {
    job = validJob(run.definition);
  } catch (error) {
    return fail(error);
  }
  const deadline = shifted(Date.parse(run.startedAt ?? run.createdAt), job.timeout, 1);
  const beforeCommit = async () => {
    const record = await journal.flush();
    if (record === 'ended') throw cancelled;
    if (record === 'taken') throw new UnionyardError('handed_over', 'Another worker carries this run on.');
  };
  const retrying = (why: string) => journal.say('warn', `Trying again: ${why}`);
  return runJob(
    {
      id,
      job,
      moment: momentOfRun(job, run),
      cause: run.trigger,
      permissions,
      signal,
      deadline,
      progress,
      resumable: true,
      retries: job.retries,
      beforeCommit,
      retrying,
    },
    coordinator,
  );
}
