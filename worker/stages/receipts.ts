import { groupBy, sum } from '../../jobs/collections.ts';
import type { Receipt } from '../../jobs/records/run-record.ts';
import type { Tally } from '../../jobs/records/version.ts';
import type { Plan } from '../planning/plan.ts';

/** One tally for each source. */
export function talliesOf(tallies: Tally[]): Tally[] {
  return [...groupBy(tallies, (tally) => tally.source)].map(([source, own]) => ({
    source,
    read: sum(own, (tally) => tally.read),
    filtered: sum(own, (tally) => tally.filtered),
    rejected: sum(own, (tally) => tally.rejected),
  }));
}

export function receiptsOf(plan: Plan, tallies: Tally[]): Receipt[] {
  const bySource = new Map(talliesOf(tallies).map((tally) => [tally.source, tally]));
  return plan.sources.map(({ name, files, skipped }, index) => {
    const { read = 0, filtered = 0, rejected = 0 } = bySource.get(index) ?? {};
    return { name, files: files.length, read: read + skipped, filtered: filtered + skipped, rejected };
  });
}
