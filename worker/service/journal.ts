import type { Ledger } from '../../infra/ledger/ledger.ts';
import type { Log } from '../../infra/log.ts';
import type { LogEntry } from '../../jobs/records/job-record.ts';
import { isFinished, type Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { count, durationInWords } from '../../jobs/wording.ts';
import type { RunProgress } from '../stages/progress.ts';

const FLUSH_MILLIS = 250;

/** Only the attempt that began last writes to a run's record, and only until the run has ended. */
type RecordState = 'ours' | 'taken' | 'ended';

const attemptIdOf = ({ worker, attempt }: Run) => `${worker} ${attempt}`;

/** Keeps a run's record and log up to date in the ledger, a few times a second at most. */
export class Journal {
  readonly #id: string;
  readonly #attemptId: string;
  readonly #ledger: Ledger;
  readonly #log: Log;
  readonly #now: () => number;
  readonly #entries: LogEntry[] = [];
  readonly #logged: Set<string>;
  #snapshot: RunProgress | undefined;
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(run: Run, ledger: Ledger, log: Log, now: () => number) {
    this.#id = run.id;
    this.#attemptId = attemptIdOf(run);
    this.#ledger = ledger;
    this.#log = log.child({ run: run.id, job: run.job });
    this.#now = now;
    this.#logged = new Set([
      ...run.stages.map((_, at) => `stage ${at}`),
      ...run.tasks.map((task) => `${task.id} ${task.status}`),
    ]);
  }

  say(level: LogEntry['level'], message: string, task?: string): void {
    this.#log[level]({ task }, message);
    this.#entries.push({ time: iso(this.#now()), level, message, task });
    this.#timer ??= setTimeout(() => this.flush().catch(() => {}), FLUSH_MILLIS);
  }

  #sayOnce(key: string, message: string, task?: string): void {
    if (this.#logged.has(key)) return;
    this.#logged.add(key);
    this.say('info', message, task);
  }

  note(snapshot: RunProgress): void {
    this.#snapshot = snapshot;
    for (const [at, { name, tasks }] of snapshot.stages.entries()) {
      this.#sayOnce(`stage ${at}`, `Stage: ${name}${tasks > 0 ? `, ${count(tasks, 'task')}` : ''}.`);
    }
    for (const { id, status, worker, rows, method, startedAt, finishedAt } of snapshot.tasks) {
      if (status === 'running') continue;
      const took = durationInWords(Date.parse(finishedAt ?? startedAt) - Date.parse(startedAt));
      this.#sayOnce(
        `${id} ${status}`,
        status === 'succeeded'
          ? `Task done on ${worker} in ${took}: ${count(rows ?? 0, 'row')}, by ${method}.`
          : `Task ${status} on ${worker} after ${took}.`,
        id,
      );
    }
    this.#timer ??= setTimeout(() => this.flush().catch(() => {}), FLUSH_MILLIS);
  }

  #stateOf(run: Run): RecordState {
    if (isFinished(run.status)) return 'ended';
    return attemptIdOf(run) === this.#attemptId ? 'ours' : 'taken';
  }

  flush(): Promise<RecordState> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const write = async (): Promise<RecordState> => {
      const entries = this.#entries.slice();
      if (entries.length > 0) await this.#ledger.appendLog(this.#id, entries);
      this.#entries.splice(0, entries.length);
      let state: RecordState = 'ended';
      await this.#ledger.updateRun(this.#id, (run) => {
        state = this.#stateOf(run);
        return state === 'ours' ? { ...run, ...this.#snapshot } : undefined;
      });
      return state;
    };
    const written = this.#writing.then(write);
    this.#writing = written.catch(() => {});
    return written;
  }
}
