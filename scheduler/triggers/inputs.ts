import type { Transaction } from '../../infra/ledger/ledger.ts';
import { blankState } from '../../infra/ledger/turns.ts';
import { type Job, toJob } from '../../jobs/definition/job.ts';
import { inputsOf } from '../../jobs/definition/trigger.ts';
import type { JobState } from '../../jobs/records/job-state.ts';
import type { AfterCursor, Hold } from '../../jobs/records/trigger-records.ts';
import type { Window } from '../../jobs/time/time-range.ts';

/** A job that another runs after, and how it has fared. */
export interface Input {
  name: string;
  /** Absent if it has been deleted. */
  job: Job | undefined;
  paused: boolean;
  state: JobState;
}

/** What a job that runs after others is to do next. */
export interface NextStep {
  /** The cursor if no run starts. */
  cursor: AfterCursor;
  start?: {
    causes: { job: string; run: string }[];
    window: Window | null;
    /** The cursor once this run has started. */
    cursor: AfterCursor;
  };
}

export function readInputs(reader: Pick<Transaction, 'get'>, job: Job): Promise<Input[]> {
  return Promise.all(
    inputsOf(job).map(async (name) => {
      const [saved, state] = await Promise.all([reader.get('job', name), reader.get('state', name)]);
      const paused = saved?.paused ?? false;
      return { name, job: saved && toJob(saved.definition), paused, state: state ?? blankState(name) };
    }),
  );
}

export const lastSuccesses = (inputs: Input[]): AfterCursor['taken'] =>
  inputs.flatMap(({ name, state }) => (state.lastSuccess ? [{ ...state.lastSuccess, job: name }] : []));

export const holdBy = ({ name, paused }: Omit<Input, 'job'>, what: string): Hold => ({
  job: name,
  reason: `${name} ${what}${paused ? ', and is paused' : ''}.`,
});

/** An input that is gone, or whose last run has failed or found no file. */
export function faultOf(input: Input): Hold | undefined {
  return input.job ? faultOfLastRun(input) : holdBy(input, 'is not a recurring job');
}

export function faultOfLastRun(input: Omit<Input, 'job'>): Hold | undefined {
  const { failedRun, missedWindow } = input.state;
  if (failedRun) return holdBy(input, `has failed (run ${failedRun})`);
  return missedWindow && holdBy(input, `got no file for the window ${missedWindow.from} to ${missedWindow.before}`);
}
