import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { ownerOf } from '../../infra/catalog/sweep-store.ts';
import type { Coordination } from '../../infra/ledger/turns.ts';
import type { Log } from '../../infra/log.ts';
import type { BullTasks } from '../../infra/queue/bull-tasks.ts';
import { sweepScratch } from '../../infra/scratch.ts';
import type { Settings } from '../../infra/settings.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';
import type { WorkerRecord } from '../../jobs/records/job-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { localServices } from '../services.ts';
import type { Done, Performer } from '../stages/dispatch.ts';
import { clusterDispatch, taskHandler } from './cluster-dispatch.ts';
import { type Coordinator, coordinate } from './coordinate.ts';
import { Quarantine } from './quarantine.ts';

export interface WorkerOptions extends Coordination {
  settings: Settings;
  catalog: Catalog;
  performer: Performer;
  log: Log;
  /** On a cluster, tasks go through this queue. Without it they are done in this process. */
  tasks?: BullTasks | undefined;
}

/** A run that waits for its tasks holds no core, so a worker can coordinate many. */
const RUNS_AT_ONCE = 24;
const HEARTBEAT_MILLIS = 2000;
const SCRATCH_SWEEP_MILLIS = 30_000;
/** How long a `serve` that is told to stop goes on with its runs. It takes the rest up when it starts again. */
const DRAIN_MILLIS = 25_000;

async function whileListed<T, Result>(list: T[], entry: T, work: () => Promise<Result>): Promise<Result> {
  list.push(entry);
  try {
    return await work();
  } finally {
    list.splice(list.indexOf(entry), 1);
  }
}

/** Coordinates runs and does tasks until the returned function is called. */
export async function startWorker(options: WorkerOptions): Promise<(drain: boolean) => Promise<void>> {
  const { settings, catalog, performer, ledger, queue, log, tasks, now } = options;
  const record: WorkerRecord = {
    id: performer.worker,
    cores: performer.cores.total,
    startedAt: iso(now()),
    seenAt: '',
    runs: [],
    tasks: [],
  };
  const heartbeat = () => ledger.update('worker', record.id, () => ({ ...record, seenAt: iso(now()) })).catch(() => {});
  const onTask = ({ run, id }: { run: string; id: string }, work: () => Promise<Done>) =>
    whileListed(record.tasks, { run: ownerOf(run), id }, async () => {
      const done = await work();
      log.info({ run, task: id, method: done.result.method, threads: done.result.threads }, 'Task done.');
      return done;
    });

  const local = localServices(settings, performer);
  const dispatch: Coordinator['dispatch'] = tasks
    ? clusterDispatch(tasks, catalog)
    : (assignment, ...rest) => onTask(assignment, () => local.dispatch(assignment, ...rest));
  const coordinator: Coordinator = {
    ...local,
    ledger,
    queue,
    now,
    catalog,
    log,
    dispatch,
    roots: settings.sourceRoots,
    worker: record.id,
    quarantine: new Quarantine(),
  };
  const active = new Set<AbortController>();
  const handle = async (id: string, lost: AbortSignal) => {
    const leaving = new AbortController();
    const signal = AbortSignal.any([lost, leaving.signal]);
    setMaxListeners(0, signal);
    active.add(leaving);
    await whileListed(record.runs, id, () => coordinate(id, coordinator, signal)).catch((error) =>
      log.warn({ run: id }, explain(error).message),
    );
    active.delete(leaving);
  };

  await Promise.all([heartbeat(), sweepScratch(settings.scratch)]);
  const timers = [
    setInterval(heartbeat, HEARTBEAT_MILLIS),
    setInterval(() => sweepScratch(settings.scratch), SCRATCH_SWEEP_MILLIS),
  ];
  const stopTasks = await tasks?.consume(taskHandler(catalog, performer, onTask), performer.cores.tasksAtOnce);
  const stopRuns = await queue.consume(handle, RUNS_AT_ONCE);

  return async (drain) => {
    const stopped = Promise.all([stopRuns(), stopTasks?.()]);
    if (drain && !tasks) await Promise.race([stopped, sleep(DRAIN_MILLIS, undefined, { ref: false })]);
    for (const leaving of active)
      leaving.abort(
        new UnionyardError('handed_over', 'The worker is stopping, and the run goes on elsewhere or when it is back.'),
      );
    await stopped;
    for (const timer of timers) clearInterval(timer);
    await ledger.update('worker', record.id, () => null).catch(() => {});
  };
}
