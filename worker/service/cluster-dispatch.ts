import pLimit, { type LimitFunction } from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { ownerOf } from '../../infra/catalog/sweep-store.ts';
import type { BullTasks, TaskDelivery, TaskMessage } from '../../infra/queue/bull-tasks.ts';
import { VERSION } from '../../infra/release.ts';
import { relativeTo } from '../../infra/store/location.ts';
import { getJson, jsonBytes } from '../../infra/store/store.ts';
import { explain, type Failure, fromFailure, UnionyardError } from '../../jobs/errors.ts';
import { type Dispatch, type Done, type Performer, perform, type Start } from '../stages/dispatch.ts';
import type { Task } from '../tasks/task.ts';
import { Quarantine } from './quarantine.ts';

type Reply = { done: Done } | { error: Failure };

/** A task that has been begun this often, and never ended, is what kills its workers. */
const MOST_STARTS = 4;
/** A stage may send off a thousand tasks at once, and a request that waits for a connection soon times out. */
const SAVES_AT_ONCE = 16;

const locationOf = ({ layout }: Catalog, { folder, key }: TaskMessage) => `${layout.root}/${folder}/tasks/${key}.json`;

/**
 * Hands tasks to any worker. A task's key is the digest of all that it says, so a run that is replayed plans again, and
 * finds the result of every task that is still the same.
 */
export function clusterDispatch(tasks: BullTasks, catalog: Catalog): Dispatch {
  // The tasks of one stage share a signal.
  const savings = new WeakMap<AbortSignal, LimitFunction>();
  return async ({ run, plan, id, lane, small, task }, signal, started) => {
    const { layout, store } = catalog;
    const message = {
      run: ownerOf(run),
      folder: relativeTo(layout.root, layout.plan(run, plan)),
      key: digestOf([VERSION, id, task]),
      release: VERSION,
      id,
      lane,
      small,
    };
    const saving = savings.get(signal) ?? pLimit(SAVES_AT_ONCE);
    savings.set(signal, saving);
    const save = async () => {
      signal.throwIfAborted();
      await store.put(locationOf(catalog, message), jsonBytes(task));
    };
    const reply = await tasks.request<Reply>(message, () => saving(save), signal, started);
    if ('error' in reply) throw fromFailure(reply.error);
    return reply.done;
  };
}

/** The other end: does the tasks that the queue delivers. */
export function taskHandler(
  catalog: Catalog,
  performer: Performer,
  around: (message: TaskMessage, work: () => Promise<Done>) => Promise<Done>,
) {
  const quarantine = new Quarantine();
  return async ({ message, signal, begin }: TaskDelivery): Promise<Reply> => {
    const starts = message.starts ?? 0;
    const work = async () => {
      // After an upgrade nobody waits for such a task, since its run has been planned again.
      if (message.release !== VERSION)
        throw new UnionyardError(
          'misconfigured',
          `Worker ${performer.worker} has Unionyard ${VERSION}, and task ${message.id} is from another release. Every process needs the same one.`,
        );
      if (starts >= MOST_STARTS) {
        throw new UnionyardError(
          'task_crashed',
          `Task ${message.id} killed its worker ${starts} times. If they ran out of memory, lower UNIONYARD_MEMORY or give them more.`,
        );
      }
      const task = await getJson<Task>(catalog.store, locationOf(catalog, message));
      if (!task)
        throw new UnionyardError(
          'misconfigured',
          `Worker ${performer.worker} does not find task ${message.id} in its store. Every process needs the same UNIONYARD_STORE.`,
        );
      return perform({ task, small: message.small }, performer, starts + 1, signal, (start: Start) =>
        begin(start).catch(() => {}),
      );
    };
    try {
      const attempt = () => around(message, work);
      return { done: await (starts > 0 ? quarantine.alone(attempt) : quarantine.shared(attempt)) };
    } catch (error) {
      // What was stopped has no result; if it is still wanted, its run asks for it again.
      signal.throwIfAborted();
      return { error: explain(error).toJSON() };
    }
  };
}
