import { groupBy, sum } from '../../jobs/collections.ts';
import { toOutput } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { hasCode } from '../../jobs/errors.ts';
import { namedTypes, type Preview } from '../../jobs/records/reports.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import type { Attempt } from '../attempts.ts';
import { Inspections } from '../planning/inspections.ts';
import { assertSound, type Plan } from '../planning/plan.ts';
import type { Destination } from '../run.ts';
import type { RunServices } from '../services.ts';
import { checkSomeRowIsGood, rowsPassed } from '../stages/balance.ts';
import type { Executed } from '../stages/execute.ts';
import { receiptsOf } from '../stages/receipts.ts';
import { extentOf, headsOf } from './preview-pieces.ts';
import { type DryRunOptions, dryRun, selectUnion, triggeredUnionOf } from './unpublished.ts';

const ROWS_SHOWN = 60;

/** Some rows of the result, and what a run would fail on among the rows that were read for them. */
export async function preview(definition: Definition, services: RunServices, options: DryRunOptions): Promise<Preview> {
  const union = triggeredUnionOf(definition);
  const context = { union, inspections: new Inspections(services), signal: options.signal };
  const read = (asRun: boolean) =>
    dryRun(context, services, (attempt) => previewDestination({ ...options, union, asRun }, attempt));
  try {
    return await read(true);
  } catch (error) {
    if (!hasCode(error, 'bad_data')) throw error;
    return { ...(await read(false)), failures: error.diagnostics };
  }
}

interface Request extends DryRunOptions {
  union: ReturnType<typeof triggeredUnionOf>;
  /** It fails where a run would. Otherwise it passes over bad rows. */
  asRun: boolean;
}

async function previewDestination(
  { union, at, surveyBytes, asRun }: Request,
  attempt: Attempt,
): Promise<Destination<Preview>> {
  const nothingOf = (plan: Plan): Preview => ({
    columns: namedTypes(plan.columns),
    rows: [],
    extent: extentOf(plan, surveyBytes),
    counts: null,
    failures: [],
  });
  return {
    request: { ...(await selectUnion(union, momentAt(union, at), attempt)), output: toOutput({}), surveyBytes },

    async arrange(plan) {
      assertSound(attempt.report, plan);
      const extent = extentOf(plan, surveyBytes);
      if (extent === 'none') return { result: nothingOf(plan) };
      const isWhole = extent === 'whole';
      // After a second surprise a run looks at every value, and a preview cannot. So it cannot tell which rows are bad.
      const trustsTypes = plan.certain || !attempt.wrong.includes('types');
      return {
        feeds: isWhole ? plan.feeds : plan.feeds.slice(0, ROWS_SHOWN),
        sizing: { ...plan.sizing, leastBytes: Infinity },
        pieces: plan.sources.map(({ pieces }) => (isWhole ? pieces : headsOf(pieces, trustsTypes))),
        badRows: asRun && trustsTypes && !union.errorsInto ? 'fail' : 'skip',
        // Each source gets its share of the rows that are shown.
        chooseParts: (units) =>
          [...groupBy(units, (unit) => unit.feed).values()].map((own) => ({ action: 'add', units: own })),
        stage: 'preview',
        sinkOf: (_, tasks) => ({ kind: 'rows', limit: Math.ceil(ROWS_SHOWN / tasks) }),
        async deliver(executed) {
          const shown = { ...nothingOf(plan), rows: executed.results.flatMap((result) => result.rows ?? []) };
          return isWhole ? { ...shown, counts: countsOf(plan, executed, asRun) } : shown;
        },
      };
    },
  };
}

function countsOf(plan: Plan, { results }: Executed, asRun: boolean): Preview['counts'] {
  const receipts = receiptsOf(
    plan,
    results.flatMap((result) => result.tallies),
  );
  if (asRun) for (const receipt of receipts) checkSomeRowIsGood(plan, receipt);
  return {
    rows: rowsPassed(receipts) - sum(results, (result) => result.removed),
    badRows: sum(receipts, (receipt) => receipt.rejected),
  };
}
