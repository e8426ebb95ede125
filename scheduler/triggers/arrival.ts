import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../infra/catalog/digest.ts';
import { enqueueNext } from '../../infra/ledger/turns.ts';
import { type Job, toJob } from '../../jobs/definition/job.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import type { ArrivalCursor, Fingerprints, SourcesProbe } from '../../jobs/records/trigger-records.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import { iso, shifted } from '../../jobs/time/time-range.ts';
import { causedRunId } from '../run-ids.ts';
import type { SchedulerServices } from '../services.ts';
import { runOf } from '../start-run.ts';
import { lookAtSources, pollOfJob, takePoll } from './polls.ts';

/** A burst has ended when nothing has changed for this long, or for `every` if that is shorter. */
const QUIET_MILLIS = 10_000;
/** A feed that never rests still gets a run this often. */
const LONGEST_BURST_MILLIS = 300_000;

export const FIRST_ARRIVAL: ArrivalCursor = { runs: 0, taken: [], heldBy: [] };

/** A fault counts as a change, so that a run fails for it, once, and somebody is told. */
function seenIn({ fingerprints, faults }: SourcesProbe): Fingerprints {
  return fingerprints.map(({ source, digest }) => ({
    source,
    digest: faults.length > 0 ? digestOf([digest, faults]) : digest,
  }));
}

/** The cursor after a look, and the sources whose change starts a run, if one is to start. */
function advance(cursor: ArrivalCursor, probe: SourcesProbe, now: number): { next: ArrivalCursor; changed?: string[] } {
  const { runs, taken, changing } = cursor;
  const heldBy = probe.lacks.map((reason) => ({ job: null, reason }));
  const seen = seenIn(probe);
  if (probe.isEmpty || heldBy.length > 0 || isDeepStrictEqual(seen, taken)) return { next: { runs, taken, heldBy } };

  const since = changing?.since ?? iso(now);
  const isOver = isDeepStrictEqual(seen, changing?.seen) || now - Date.parse(since) >= LONGEST_BURST_MILLIS;
  if (!isOver) return { next: { runs, taken, heldBy, changing: { since, seen } } };
  const before = new Map(taken.map(({ source, digest }) => [source, digest]));
  const changed = seen.filter(({ source, digest }) => before.get(source) !== digest);
  const named = changed.length > 0 ? changed : taken.filter((old) => !seen.some(({ source }) => source === old.source));
  return { next: { runs: runs + 1, taken: seen, heldBy }, changed: named.map(({ source }) => source) };
}

/** Looks at the job's sources, if that is due, and starts a run once they have changed and come to rest. */
export async function pollArrivals(services: SchedulerServices, name: string): Promise<void> {
  const { ledger, now } = services;
  const key = pollOfJob(name);
  const saved = await ledger.get('job', name);
  if (!saved?.arrival || saved.paused) return;
  const job = toJob(saved.definition);
  if (job.trigger?.kind !== 'arrival') return;
  const every = shifted(0, job.trigger.every, 1);
  // What comes during a run is found after it, so runs never pile up.
  if ((await ledger.openRuns(name, 1)).length > 0 || !(await takePoll(services, key, every))) return;

  const { next, changed } = advance(saved.arrival, await lookAtSources(services, job, momentAt(job, now())), now());
  if (isDeepStrictEqual(next, saved.arrival)) return;
  await ledger.transact(async (transaction) => {
    const current = await transaction.get('job', name);
    if (!isDeepStrictEqual(current, saved)) return;
    transaction.put('job', name, { ...saved, arrival: next });
    if (next.changing) transaction.put('poll', key, { key, dueAt: iso(now() + Math.min(every, QUIET_MILLIS)) });
    if (changed) transaction.putRun(arrivalRun(job, saved, next, changed, now()));
  });
  if (changed) await enqueueNext(services, name);
}

function arrivalRun(job: Job, saved: SavedJob, { runs, taken }: ArrivalCursor, sources: string[], now: number) {
  return runOf(job, saved.definition, momentAt(job, now), now, {
    id: causedRunId('arrival', saved, [runs, taken]),
    trigger: 'arrival',
    causedBy: { sources },
  });
}
