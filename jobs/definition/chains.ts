import { type Diagnostic, diagnostic, mention, say, setting } from '../diagnostics.ts';
import { UnionyardError } from '../errors.ts';
import { quoted, suggestion } from '../wording.ts';
import { allSources, datasetsWrittenBy, type Job, usesPeriod } from './job.ts';
import { inputsOf } from './trigger.ts';

/** The jobs whose runs can start this one. A job is never started by what it writes itself. */
function startersOf(job: Job, jobs: Map<string, Job>): Job[] {
  if (job.trigger?.kind !== 'arrival') return inputsOf(job).flatMap((name) => jobs.get(name) ?? []);
  const datasets = new Set(allSources(job.sources).flatMap((source) => source.dataset ?? []));
  const feeds = (other: Job) => datasetsWrittenBy(other).some((dataset) => datasets.has(dataset));
  return datasets.size === 0 ? [] : [...jobs.values()].filter((other) => other !== job && feeds(other));
}

/** Each begins and ends with the same name. */
function cyclesIn(jobs: Map<string, Job>): string[][] {
  const done = new Set<Job>();
  const cycles: string[][] = [];
  const visit = (job: Job, path: string[]) => {
    if (done.has(job)) return;
    const at = path.indexOf(job.name);
    if (at >= 0) {
      cycles.push([...path.slice(at), job.name]);
      return;
    }
    for (const starter of startersOf(job, jobs)) visit(starter, [...path, job.name]);
    done.add(job);
  };
  for (const job of jobs.values()) visit(job, []);
  return cycles;
}

function inputFaults(job: Job, jobs: Map<string, Job>): Diagnostic[] {
  const inputs = inputsOf(job);
  const unknown = inputs.filter((name) => !jobs.has(name));
  if (unknown.length > 0) {
    const others = [...jobs.keys()].filter((name) => name !== job.name);
    return unknown.map((name) =>
      diagnostic(
        'unknown_job',
        `${quoted(job.name)} runs after ${quoted(name)}, which is not a recurring job.${suggestion(name, others)}`,
        { fix: setting('schedule.after') },
      ),
    );
  }
  if (inputs.length === 0 || !usesPeriod(job) || startersOf(job, jobs).some(usesPeriod)) return [];
  return [
    diagnostic(
      'no_window_to_follow',
      say`${quoted(job.name)} uses ${mention('time.last', 'period')}, so it takes its windows from a job that it runs after, and none of those has windows. Change ${setting('schedule.after')}, or start it by ${setting('schedule.cron')}.`,
    ),
  ];
}

/** Refuses a set of recurring jobs in which one could never start, or would start itself. Of two jobs of one name, the later counts. */
export function checkChains(set: Job[]): void {
  const jobs = new Map(set.map((job) => [job.name, job]));
  const cycles = cyclesIn(jobs).map((names) =>
    diagnostic('job_cycle', `These jobs form a cycle, in which each starts after the next: ${names.join(' -> ')}.`),
  );
  const faults = [...[...jobs.values()].flatMap((job) => inputFaults(job, jobs)), ...cycles];
  if (faults.length > 0) throw new UnionyardError('refused', faults);
}
