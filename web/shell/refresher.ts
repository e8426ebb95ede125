import type { Query } from '@tanstack/react-query';
import { queries } from './session.ts';

/** The first part of the keys of all queries that show the server's state. Plans and previews are computed on demand. */
const WATCHED = ['runs', 'jobs', 'datasets', 'lineage', 'tokens', 'workers'] as const;
type Kind = (typeof WATCHED)[number];

const POLL_MILLIS = 4000;
const LONGEST_POLL_MILLIS = 60_000;
/** An answer that is slow to make is asked for so rarely that it takes up this share of the time. */
const BUSY_SHARE = 0.1;

/**
 * Fetches what is on the screen again: at once when it is known to be stale, and otherwise every few seconds.
 * No event can tell of all changes, since `unionyard run` and other programs write to the store without the server.
 */
export class Refresher {
  readonly #stale = new Set<Kind>();
  /** Of a query's last two polls. The quicker counts, so that one stall does not slow the next. */
  readonly #tookMillis = new WeakMap<Query, [number, number]>();

  markStale(kinds: readonly Kind[] = WATCHED): void {
    for (const kind of kinds) this.#stale.add(kind);
  }

  refresh(): void {
    for (const kind of WATCHED) {
      const queryKey = [kind];
      // An answer that is on its way may be older than the change.
      if (this.#stale.has(kind) && queries.isFetching({ queryKey }) === 0) {
        this.#stale.delete(kind);
        void queries.invalidateQueries({ queryKey });
      }
      const shown = queries.getQueryCache().findAll({ queryKey, type: 'active', fetchStatus: 'idle' });
      for (const query of shown) if (this.#isDue(query)) void this.#poll(query);
    }
  }

  #isDue(query: Query): boolean {
    const { data, dataUpdatedAt, errorUpdatedAt } = query.state;
    const took = Math.min(...(this.#tookMillis.get(query) ?? [0]));
    const forCost = Math.min(LONGEST_POLL_MILLIS, took / BUSY_SHARE);
    const age = Date.now() - Math.max(dataUpdatedAt, errorUpdatedAt);
    // Without an earlier answer, a fetch would take the error off the screen each time.
    return data !== undefined && age >= Math.max(POLL_MILLIS, forCost);
  }

  async #poll(query: Query): Promise<void> {
    const start = performance.now();
    await queries.refetchQueries({ queryKey: query.queryKey, exact: true });
    const [previous = 0] = this.#tookMillis.get(query) ?? [];
    this.#tookMillis.set(query, [performance.now() - start, previous]);
  }
}
