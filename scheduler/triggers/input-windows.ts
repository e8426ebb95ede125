import { byText } from '../../jobs/collections.ts';
import { type Job, toJob, usesPeriod } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import { overlaps, type Window } from '../../jobs/time/time-range.ts';
import { uncovered } from '../../jobs/time/windows.ts';
import { publishedWindows } from '../published-windows.ts';
import type { SchedulerServices } from '../services.ts';
import { type Input, readInputs } from './inputs.ts';

export const hasWindows = ({ job }: Input): boolean => job !== undefined && usesPeriod(job);

/** The windows that a job's inputs have published. The job's own are those of the first input that has any. */
export class InputWindows {
  readonly #published: { job: string; windows: Window[] }[];

  private constructor(published: { job: string; windows: Window[] }[]) {
    this.#published = published;
  }

  static async read(services: SchedulerServices, inputs: Input[]): Promise<InputWindows> {
    const published = inputs.filter(hasWindows).map(async ({ name, job }) => ({
      job: name,
      windows: (await publishedWindows(services, must(job))).sort((a, b) => byText(a.from, b.from)),
    }));
    return new InputWindows(await Promise.all(published));
  }

  static async of(services: SchedulerServices, job: Job): Promise<InputWindows> {
    return InputWindows.read(services, await readInputs(services.ledger, job));
  }

  /** The job's windows that overlap a stretch of time, oldest first. */
  within(range: Window): Window[] {
    return this.#published[0]?.windows.filter((window) => overlaps(window, range)) ?? [];
  }

  jobsThatLack(window: Window): string[] {
    return this.#published.filter(({ windows }) => uncovered(window, windows).length > 0).map(({ job }) => job);
  }

  /** The latest window that every input has. */
  latest(): Window | undefined {
    return this.#published[0]?.windows.findLast((window) => this.jobsThatLack(window).length === 0);
  }
}

/** The job at the head of a window job's chain, whose fire times make the windows. That may be the job itself. */
export async function headOfChain({ ledger }: SchedulerServices, first: SavedJob): Promise<SavedJob | undefined> {
  const passed = new Set<string>();
  let saved: SavedJob | undefined = first;
  while (saved && !passed.has(saved.name)) {
    const job = toJob(saved.definition);
    if (job.trigger?.kind === 'cron') return saved;
    passed.add(saved.name);
    const lead = (await readInputs(ledger, job)).find(hasWindows);
    saved = lead && (await ledger.get('job', lead.name));
  }
  return undefined;
}
