import type { Ending } from '../../infra/catalog/decisions.ts';
import { checkOrdersOf } from '../checks/orders.ts';
import { assertSound, type Plan } from '../planning/plan.ts';
import type { Arrangement, Destination } from '../run.ts';
import { balance } from '../stages/balance.ts';
import type { Executed, Writing } from '../stages/execute.ts';
import { rejectsNotice, taskNotices } from '../stages/notices.ts';
import { folderNotices } from '../stages/partition-by/unfit-values.ts';
import { allRowsOf } from '../stages/stages.ts';
import { modeOf, planRequestOf, withPlan } from '../targets/prepare.ts';
import type { Prepared, Selected } from '../targets/target.ts';
import type { PartSink } from '../tasks/task.ts';
import { combine, writingAside } from './combine.ts';
import { endAsLastTime, endIdle, type Publishing, publish } from './dataset-ending.ts';
import { type Reviewed, reviewTarget } from './review-target.ts';

/** The rows become the next version of a dataset. */
export async function datasetDestination(publishing: Publishing): Promise<Destination<Ending>> {
  const selected = await publishing.payload.select(publishing.attempt);
  return { request: planRequestOf(selected), arrange: (plan) => arrange(selected, plan, publishing) };
}

async function arrange(
  selected: Selected,
  plan: Plan,
  publishing: Publishing,
): Promise<Arrangement<Ending> | { result: Ending }> {
  const { attempt } = publishing;
  const prepared = withPlan(selected, plan, attempt.report);
  assertSound(attempt.report, plan);
  const reviewed = await reviewTarget(prepared, attempt);
  const { job, base, batching, fingerprint, intact } = reviewed;
  if (batching.idle) return { result: await endIdle(reviewed, publishing) };
  if (base && fingerprint && base.fingerprint === fingerprint && intact.length === base.parts.length)
    return { result: await endAsLastTime(reviewed, base, publishing) };

  const mode = modeOf(job);
  return {
    ...allRowsOf(withinWindow(reviewed), job),
    chooseParts: (units) => mode.chooseParts(reviewed, units, intact),
    ...(mode.combine ? writingAside(reviewed, attempt.folder) : staging(reviewed, publishing)),
    deliver: (executed) => deliver(reviewed, executed, publishing),
  };
}

async function deliver(reviewed: Reviewed, written: Executed, publishing: Publishing): Promise<Ending> {
  const { job, plan } = reviewed;
  const { executed, notices: mergeNotices } = modeOf(job).combine
    ? await combine(reviewed, written, staging(reviewed, publishing), publishing.attempt)
    : { executed: written, notices: [] };
  const counts = balance(withinWindow(reviewed), executed);
  const notices = [
    ...rejectsNotice(counts.sources, job.errorsInto),
    ...reviewed.notices,
    ...mergeNotices,
    ...taskNotices(executed),
    ...folderNotices(executed.made, plan.output),
  ];
  return publish(reviewed, { executed, counts, notices }, publishing);
}

/** The plan without the files that are known to lie outside the run's window. */
const withinWindow = ({ plan, late }: Reviewed): Plan => late?.times.narrowed() ?? plan;

/** Stages parts in the dataset's folder. */
function staging({ job, base, batching, plan }: Prepared, { run, attempt }: Publishing): Writing {
  const { layout } = attempt.catalog;
  const { columns, output } = plan;
  const to = { dataset: layout.dataset(job.target.dataset), staging: layout.staging(run, attempt.number) };
  const sink: PartSink = {
    kind: 'part',
    index: 0,
    columns,
    output,
    key: job.key,
    to,
    checks: checkOrdersOf(plan, base),
  };
  return {
    stage: 'write',
    sinkOf: (index) => ({ ...sink, index }),
    inFolders: output.partitionBy && { sink, held: base?.parts ?? [] },
    batch: batching.added[0]?.key,
  };
}
