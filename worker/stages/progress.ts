import { NO_OUTCOME, type Run, type StageRecord, type TaskRecord } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';

export type RunProgress = Pick<
  Run,
  'stages' | 'tasks' | 'partitions' | 'sources' | 'checks' | 'badFiles' | 'notices' | 'diagnostics' | 'reason'
>;

/** A run's record lists no more tasks than this; the stages still count them all. */
const MOST_TASKS = 2000;

/** How far a run has come, for whoever watches it. */
export class Progress {
  readonly snapshot: RunProgress;
  readonly #now: () => number;
  readonly #changed: (snapshot: RunProgress) => void;

  constructor(
    now: () => number,
    changed: (snapshot: RunProgress) => void = () => {},
    earlier: Partial<RunProgress> = {},
  ) {
    this.#now = now;
    this.#changed = changed;
    this.snapshot = {
      stages: earlier.stages ?? [],
      tasks: earlier.tasks ?? [],
      partitions: NO_OUTCOME.partitions,
      sources: [],
      notices: [],
      diagnostics: [],
      reason: null,
    };
  }

  update(change: Partial<RunProgress> = {}): void {
    this.#changed(Object.assign(this.snapshot, change));
  }

  stage(name: string, tasks = 0): StageRecord {
    this.close();
    const stage = { name, tasks, done: 0, startedAt: iso(this.#now()), finishedAt: null };
    this.update({ stages: [...this.snapshot.stages, stage] });
    return stage;
  }

  task(id: string, stage: string, change: Partial<TaskRecord>): void {
    const { tasks } = this.snapshot;
    const known = tasks.find((task) => task.id === id);
    const fresh: TaskRecord = {
      id,
      stage,
      status: 'running',
      worker: null,
      attempts: 1,
      threads: 1,
      startedAt: iso(this.#now()),
      finishedAt: null,
      rows: null,
      method: null,
    };
    if (known) Object.assign(known, change);
    else if (tasks.length < MOST_TASKS) tasks.push({ ...fresh, ...change });
    this.update();
  }

  close(): void {
    for (const stage of this.snapshot.stages) stage.finishedAt ??= iso(this.#now());
  }
}
