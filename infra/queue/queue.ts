/** `signal` is aborted when this process has lost its lock on the run, which is then delivered to another. */
export type RunHandler = (id: string, signal: AbortSignal) => Promise<void>;

/** Delivers the ids of runs to whoever coordinates them. It holds no truth: whatever it loses is enqueued again. */
export interface RunQueue {
  /** Does nothing if the run is waiting or being handled. */
  enqueue(id: string): Promise<void>;
  /** Returns the way to stop, which takes no more runs and waits for the handlers that are at work. */
  consume(handler: RunHandler, atOnce: number): Promise<() => Promise<void>>;
  /** Stops a run's tasks on every worker, and forgets them. */
  dropTasks(run: string): Promise<void>;
  runsWithTasks(): Promise<string[]>;
  depth(): Promise<{ runs: number; tasks: number }>;
  close(): Promise<void>;
}
