import { iso } from '../../jobs/time/time-range.ts';
import { performTask } from '../tasks/perform.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { Task } from '../tasks/task.ts';
import type { TaskServices } from '../tasks/task-services.ts';

export interface Assignment {
  run: string;
  plan: number;
  /** For people: the plan, the stage and the task's number. */
  id: string;
  /** From 1: the lowest number that no other task of the stage had when this one was sent off. */
  lane: number;
  /** Its whole stage has so little to do that it goes before the tasks of others. */
  small: boolean;
  task: Task;
}

export interface Start {
  worker: string;
  attempts: number;
  startedAt: string;
}

export interface Done extends Start {
  finishedAt: string;
  result: TaskResult;
}

/** Has a task done somewhere, and waits for it. It does not settle before the task has stopped. */
export type Dispatch = (assignment: Assignment, signal: AbortSignal, started: (start: Start) => void) => Promise<Done>;

export interface Performer extends TaskServices {
  worker: string;
  now: () => number;
}

export async function perform(
  { task, small }: Pick<Assignment, 'task' | 'small'>,
  performer: Performer,
  attempts: number,
  signal: AbortSignal,
  started: (start: Start) => unknown,
): Promise<Done> {
  const start = { worker: performer.worker, attempts, startedAt: iso(performer.now()) };
  await started(start);
  const result = await performer.cores.sharing(() => performTask(task, performer, signal), small ? signal : undefined);
  return { ...start, finishedAt: iso(performer.now()), result };
}
