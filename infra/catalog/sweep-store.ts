import { sweepScratch } from '../scratch.ts';
import { isRemote } from '../store/location.ts';
import { getJson } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { end } from './decisions.ts';
import { sweepGuards } from './guards.ts';

/** Longer than any process could stay frozen and then try to commit. */
const MARKS_LAST_MILLIS = 7 * 86_400_000;

/** The run that commits another's bad rows is named after it, and lives and dies with it. */
export const rejectsRunOf = (run: string, plan: number): string => `${run}~rejects-${plan}`;
export const ownerOf = (run: string): string => run.replace(/~.*/, '');

/**
 * Removes what dead runs and settlers left in the store. `isAlive` answers from the ledger; for a run that the ledger does not
 * know it gives nothing, and the run's lease decides.
 */
export async function sweepRuns(
  catalog: Catalog,
  now: number,
  isAlive: (run: string) => Promise<boolean | undefined>,
): Promise<void> {
  const { store, layout } = catalog;
  const holdsLease = async (run: string) => {
    const lease = await getJson<{ until: number }>(store, layout.lease(run));
    // With no lease the run is just starting, or it has ended and a late task wrote into its folder.
    return lease ? lease.until > now : !(await store.get(layout.mark(run, 0)));
  };
  if (!isRemote(layout.root)) await sweepScratch(layout.drafts);
  const endDeadRuns = async () => {
    for (const run of await store.folders(`${layout.own}/runs`)) {
      if ((await isAlive(ownerOf(run))) ?? (await holdsLease(run))) continue;
      await end(catalog, run, {
        error: { code: 'timed_out', message: 'The run was left unfinished past its time limit, and was cleaned up.' },
      });
    }
  };
  await endDeadRuns().finally(() => sweepGuards(catalog, now - MARKS_LAST_MILLIS));
}

export async function sweepMarks({ store, layout }: Catalog, now: number): Promise<void> {
  const open = await store.folders(`${layout.own}/runs`);
  // Drafts are among them for the sake of a host that never came back to remove its own.
  const marks = [...(await store.list(`${layout.own}/marks`, { depth: 1 })), ...(await store.list(layout.drafts))];
  const old = marks.filter(
    ({ location, modifiedAt }) =>
      modifiedAt < now - MARKS_LAST_MILLIS && !open.some((run) => location.includes(`/${run}.`)),
  );
  await store.remove(old.map((entry) => entry.location));
}
