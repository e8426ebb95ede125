import type { Output } from '../../jobs/definition/job.ts';
import { removesRepeats } from '../../jobs/plan/selection.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { count, listed } from '../../jobs/wording.ts';
import type { Stage } from './operation-units.ts';
import type { PartChoice, Stages } from './stages.ts';

/** The stages as `plan` shows them. */
export function outlineOf({ earlier, partitions }: Stages): PlanReport['stages'] {
  const amountOf = (action: PartChoice['action']) =>
    partitions.filter((partition) => partition.action === action).length;
  const others = [
    ...(amountOf('keep') > 0 ? [`keeps ${count(amountOf('keep'), 'part')}`] : []),
    ...(amountOf('reuse') > 0 ? [`uses ${count(amountOf('reuse'), 'part')} again`] : []),
    ...(amountOf('rewrite') > 0 ? [`rewrites earlier rows as ${count(amountOf('rewrite'), 'part')}`] : []),
  ];
  const write = {
    name: 'write',
    tasks: amountOf('add') + amountOf('rewrite'),
    does: listed([`adds ${count(amountOf('add'), 'part')}`, ...others]),
  };
  return [...earlier.flatMap(stepsOf), write];
}

function stepsOf(stage: Stage): PlanReport['stages'] {
  const tasks = stage.tasks.length;
  if (stage.kind === 'sample') return [{ name: 'sample', tasks, does: 'samples the sort keys' }];
  if (stage.kind === 'read') return [{ name: 'read', tasks, does: 'writes the rows aside as Parquet' }];
  const { operation, buckets } = stage;
  const name = operation.kind === 'compare' ? operation.name : operation.kind;
  const compare = { name: 'compare', tasks: buckets ?? 1, does: `finds the rows that ${name} keeps` };
  if (buckets === undefined) return [compare];
  const spreading = (what: string) => `spreads ${what} over ${count(buckets, 'bucket')} for ${name}`;
  const exchange = { name: 'exchange', tasks, does: spreading('the rows') };
  if (stage.kind === 'exchange') return [exchange];
  if (!removesRepeats(stage.operation)) return [exchange, compare];
  return [
    { name: 'hash', tasks, does: spreading("the rows' hashes") },
    { name: 'match', tasks: buckets, does: 'finds the hashes that repeat' },
    { ...exchange, does: spreading('the rows with such a hash') },
    compare,
  ];
}

/** The stages of a merge as `plan` shows them. Which parts it rewrites is not known before the keys are read. */
export function mergeOutline(outline: PlanReport['stages']): PlanReport['stages'] {
  const last = outline.at(-1);
  if (!last) return [];
  return [
    ...outline.slice(0, -1),
    { name: 'read', tasks: last.tasks, does: 'writes the new rows aside' },
    { name: 'match', tasks: 1, does: 'compares keys, in more tasks if they are many' },
    { name: 'write', tasks: last.tasks, does: 'adds the rows that win, and rewrites each part that loses a row' },
  ];
}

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
