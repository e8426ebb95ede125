import { must } from '../../jobs/errors.ts';
import type { Attempt } from '../attempts.ts';
import { balanceMerge } from '../stages/balance.ts';
import { type Executed, execute, type Writing } from '../stages/execute.ts';
import type { RunProgress } from '../stages/progress.ts';
import { stagesOf } from '../stages/stages.ts';
import { modeOf } from '../targets/prepare.ts';
import type { Combined, Prepared } from '../targets/target.ts';

// A mode that must see the job's rows before it can choose parts has them written twice: aside, and then for good.

export function writingAside({ job, plan, batching }: Prepared, folder: string): Writing {
  const { columns, output } = plan;
  return {
    stage: 'read',
    sinkOf: (index) => ({ kind: 'part', index, columns, output, key: job.key, to: { aside: folder } }),
    batch: batching.added[0]?.key,
  };
}

/** Has the mode compare the rows that were written aside with the target's, and writes the parts that it chooses. */
export async function combine(
  prepared: Prepared,
  first: Executed,
  writing: Writing,
  attempt: Attempt,
): Promise<{ executed: Executed; notices: Combined['notices'] }> {
  const { job, base, plan } = prepared;
  const aside = { folder: attempt.folder, parts: first.made.map(({ part }) => part) };
  const { request, merged, notices } = await must(modeOf(job).combine)(prepared, aside, attempt);
  // The sources have been counted, and these tasks read none of them.
  const progress = { update: ({ sources, ...change }: Partial<RunProgress> = {}) => attempt.progress.update(change) };
  const last = await execute(plan, stagesOf(request), writing, { ...attempt, progress });
  balanceMerge(base?.rows ?? 0, merged, last.made);
  return { executed: { ...last, results: [...first.results, ...last.results], merged }, notices };
}
