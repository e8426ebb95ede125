import type { Query } from '@tanstack/react-query';
import { isFinished, type RunSummary } from '../../jobs/records/run-record.ts';
import { queries } from './session.ts';

/**
 * The first part of the keys of all queries that are fetched again. Any other has in its key what it depends on, such
 * as a dataset's version.
 */
const WATCHED = ['runs', 'jobs', 'job', 'dataset-list', 'datasets', 'tokens', 'workers'] as const;
type Key = [kind: (typeof WATCHED)[number], name?: string];

/** A query's `meta` may say how many times the usual work its answer is for the store. It is polled that much less often. */
export type Costly<Answer> = { costOf(answer: Answer): number };

const POLL_MILLIS = 4000;
const LONGEST_POLL_MILLIS = 60_000;
/** An answer that is slow to make is asked for so rarely that it takes up this share of the time. */
const BUSY_SHARE = 0.1;

/**
 * Fetches what is on the screen again: at once when it is known to be stale, and otherwise every few seconds.
 * No event can tell of all changes, since `unionyard run` and other programs write to the store without the server.
 */
export class Refresher {
  readonly #stale = new Map<string, Key>();
  /** Of a query's last two polls. The quicker counts, so that one stall does not slow the next. */
  readonly #tookMillis = new WeakMap<Query, [number, number]>();

  markAllStale(): void {
    for (const kind of WATCHED) this.#markStale([kind]);
  }

  /** Only the run's own job and dataset, so that a busy server's other runs cost a page no request to the store. */
  markChangedBy({ job, dataset, status, version }: RunSummary): void {
    this.#markStale(['runs']);
    this.#markStale(['jobs']);
    this.#markStale(['job', job]);
    if (isFinished(status)) this.#markStale(['datasets', dataset]);
    if (version === 1) this.#markStale(['dataset-list']);
  }

  refresh(): void {
    for (const [id, queryKey] of this.#stale) {
      // An answer that is on its way may be older than the change.
      if (queries.isFetching({ queryKey }) > 0) continue;
      this.#stale.delete(id);
      void queries.invalidateQueries({ queryKey });
    }
    for (const kind of WATCHED) {
      const shown = queries.getQueryCache().findAll({ queryKey: [kind], type: 'active', fetchStatus: 'idle' });
      for (const query of shown) if (this.#isDue(query)) void this.#poll(query);
    }
  }

  #markStale(key: Key): void {
    this.#stale.set(key.join(' '), key);
  }

  #isDue(query: Query): boolean {
    const { data, dataUpdatedAt, errorUpdatedAt } = query.state;
    // Without an earlier answer, a fetch would take the error off the screen each time.
    if (data === undefined) return false;
    const cost = (query.meta as Costly<unknown> | undefined)?.costOf(data) ?? 1;
    const took = Math.min(...(this.#tookMillis.get(query) ?? [0]));
    const forSlowness = Math.min(LONGEST_POLL_MILLIS, took / BUSY_SHARE);
    const age = Date.now() - Math.max(dataUpdatedAt, errorUpdatedAt);
    return age >= Math.max(POLL_MILLIS * cost, forSlowness);
  }

  async #poll(query: Query): Promise<void> {
    const start = performance.now();
    await queries.refetchQueries({ queryKey: query.queryKey, exact: true });
    const [previous = 0] = this.#tookMillis.get(query) ?? [];
    this.#tookMillis.set(query, [performance.now() - start, previous]);
  }
}
