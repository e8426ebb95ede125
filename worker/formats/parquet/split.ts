import { sum } from '../../../jobs/collections.ts';
import type { SplitRequest, Stretch } from '../format.ts';
import type { GroupFacts } from '../inspection.ts';

/** Runs of row groups, without those whose statistics lie outside the window. */
export function byRowGroups(
  groups: GroupFacts[],
  { window, step = Infinity }: SplitRequest,
): { stretches: Stretch[]; skipped: number } {
  const isOutside = ({ times }: GroupFacts) => {
    const [min, max] = (window && times[window.at]) ?? [-Infinity, Infinity];
    return window !== undefined && (max < window.from || min >= window.before);
  };
  const stretches: (Stretch & { groups: NonNullable<Stretch['groups']> })[] = [];
  let firstRow = 0;
  for (const [at, group] of groups.entries()) {
    if (!isOutside(group)) {
      let open = stretches.at(-1);
      if (open?.groups.before !== at || open.bytes + group.bytes / 2 > step) {
        open = { bytes: 0, weight: 0, groups: { from: at, before: at, firstRow, rows: 0, all: false } };
        stretches.push(open);
      }
      open.bytes += group.bytes;
      open.weight += group.weight;
      open.groups.before = at + 1;
      open.groups.rows += group.rows;
      open.groups.all = open.groups.from === 0 && at === groups.length - 1;
    }
    firstRow += group.rows;
  }
  return { stretches, skipped: sum(groups.filter(isOutside), (group) => group.rows) };
}
