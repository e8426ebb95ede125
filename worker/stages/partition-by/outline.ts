import type { Output } from '../../../jobs/definition/job.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { listed } from '../../../jobs/wording.ts';

/** The stages as `plan` shows them under `partitionBy`. Which folders get parts is not known before the rows are read. */
export function outlineInFolders(outline: PlanReport['stages'], { partitionBy }: Output): PlanReport['stages'] {
  const last = outline.at(-1);
  if (!last || !partitionBy) return outline;
  const { tasks } = last;
  return [
    ...outline.slice(0, -1),
    { name: 'spread', tasks, does: `sorts the rows by ${listed(partitionBy, 8)}, unless a file lies in one folder` },
    { name: 'gather', tasks, does: 'adds a part to each partition folder that gets rows' },
  ];
}
