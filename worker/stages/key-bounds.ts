import { byText } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { pack } from '../planning/partition.ts';

/** Sort keys that divide the rows into ranges of about equal size. Each sample's keys stand for its `rows`. */
export function boundsOf(samples: { keys: string[]; rows: number }[], ranges: number): string[] {
  const weighted = samples.flatMap(({ keys, rows }) => keys.map((key) => ({ key, bytes: rows / keys.length })));
  weighted.sort((a, b) => byText(a.key, b.key));
  return pack(weighted, ranges)
    .slice(1)
    .map(([first]) => must(first).key);
}
