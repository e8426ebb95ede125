import pLimit from 'p-limit';
import { PROCESS_NAME } from '../process-name.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
/** Tells the sweep and a deletion that a run which no ledger knows may be alive until then. */
export interface Lease {
  until: number;
  dataset?: string | undefined;
  /** The process that took it. */
  holder?: string | undefined;
}

export async function takeLease(
  { store, layout }: Catalog,
  run: string,
  dataset: string,
  until: number,
): Promise<void> {
  await store.checkExclusive(layout.run(run));
  await store.put(layout.lease(run), jsonBytes({ until, dataset, holder: PROCESS_NAME } satisfies Lease));
}

/** Whether a run has not ended, or nothing if the ledger does not know it. */
export type IsAlive = (run: string) => Promise<boolean | undefined>;

export async function leasesOn({ store, layout }: Catalog, dataset: string): Promise<(Lease & { run: string })[]> {
  const leases = await pLimit(8).map(await store.folders(layout.runs), async (run) => {
    const lease = await getJson<Lease>(store, layout.lease(run));
    return lease?.dataset === dataset ? [{ ...lease, run }] : [];
  });
  return leases.flat();
}
