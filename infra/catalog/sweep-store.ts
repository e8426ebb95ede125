import { randomBytes } from 'node:crypto';
import { groupBy, unique } from '../../jobs/collections.ts';
import { sweepScratch } from '../scratch.ts';
import { isRemote } from '../store/location.ts';
import { type Entry, getJson, jsonBytes } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { end } from './decisions.ts';
import { type GuardNote, markSuccess, removeGuards } from './guards.ts';
import { SUCCESS } from './layout.ts';
import type { IsAlive, Lease } from './leases.ts';
import { settleNewest } from './settle.ts';

/** Longer than any process could stay frozen and then try to commit. */
const MARKS_LAST_MILLIS = 7 * 86_400_000;
/** More marks than one request lists are looked through only once in a while, and not by every run. */
const MANY_MARKS = 1000;
const MARKS_REST_MILLIS = 6 * 3_600_000;

/**
 * The run that commits another's bad rows is named after it, and lives and dies with it. Each try has a new one: a run
 * that is taken up again may find more files, and must not take the earlier try's commit for that of their bad rows.
 */
export const newRejectsRun = (run: string): string => `${run}~rejects-${randomBytes(6).toString('hex')}`;
export const ownerOf = (run: string): string => run.replace(/~.*/, '');

/**
 * Removes what dead runs and settlers left in the store. `isAlive` answers from the ledger; for a run that the ledger does not
 * know it gives nothing, and the run's lease decides.
 */
export async function sweepRuns(catalog: Catalog, now: number, isAlive: IsAlive): Promise<void> {
  const { store, layout } = catalog;
  const holdsLease = async (run: string) => {
    const lease = await getJson<Lease>(store, layout.lease(run));
    // With no lease the run is just starting, or it has ended and a late task wrote into its folder.
    return lease ? lease.until > now : !(await store.get(layout.mark(run, 0)));
  };
  if (!isRemote(layout.root)) await sweepScratch(layout.drafts);
  const endDeadRuns = async () => {
    for (const run of await store.folders(layout.runs)) {
      if ((await isAlive(ownerOf(run))) ?? (await holdsLease(run))) continue;
      await end(catalog, run, {
        error: { code: 'timed_out', message: 'The run was left unfinished past its time limit, and was cleaned up.' },
      });
    }
  };
  await endDeadRuns().finally(() => sweepGuards(catalog, now - MARKS_LAST_MILLIS));
}

/**
 * Settles the versions that were left half settled, and removes their guards. A note stays until `expiredBefore` passes
 * it, because its writer, or a request that the writer gave up on, may only be slow, and have yet to place them.
 */
async function sweepGuards(catalog: Catalog, expiredBefore: number): Promise<void> {
  const { store, layout } = catalog;
  const notes: (GuardNote & Entry)[] = [];
  for (const entry of await store.list(layout.guardNotes, { depth: 1 })) {
    const note = await getJson<GuardNote>(store, entry.location);
    if (note) notes.push({ ...note, ...entry });
  }
  const failures: unknown[] = [];
  for (const [dataset, own] of groupBy(notes, (note) => note.dataset)) {
    try {
      await unguard(catalog, { dataset, guards: unique(own.flatMap((note) => note.guards)) });
      await store.remove(own.filter((note) => note.modifiedAt < expiredBefore).map((note) => note.location));
    } catch (error) {
      // One dataset that cannot be settled must not keep the others guarded.
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

async function unguard(catalog: Catalog, note: GuardNote): Promise<void> {
  // This is asked first, so that a version which has rightly taken the file away is settled before it comes back.
  const success = await catalog.store.stat(catalog.layout.part(note.dataset, SUCCESS));
  const isPublished = await settleNewest(catalog, note.dataset);
  await removeGuards(catalog, note);
  if (isPublished && !success) await markSuccess(catalog, note.dataset);
}

export async function sweepMarks({ store, layout }: Catalog, now: number): Promise<void> {
  const swept = await getJson<{ at: number }>(store, layout.marksSwept);
  if (swept && Math.abs(now - swept.at) < MARKS_REST_MILLIS) return;
  const open = await store.folders(layout.runs);
  const marks = await store.list(layout.marks, { depth: 1, limit: Infinity });
  // Drafts are among them for the sake of a host that never came back to remove its own.
  const old = [...marks, ...(await store.list(layout.drafts))].filter(
    ({ location, modifiedAt }) =>
      modifiedAt < now - MARKS_LAST_MILLIS && !open.some((run) => location.includes(`/${run}.`)),
  );
  await store.remove(old.map((entry) => entry.location));
  if (marks.length > MANY_MARKS) await store.put(layout.marksSwept, jsonBytes({ at: now }));
}
