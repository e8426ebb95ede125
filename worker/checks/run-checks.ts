import { sum } from '../../jobs/collections.ts';
import type { Checks } from '../../jobs/definition/checks-schema.ts';
import type { CheckResult, RowExample } from '../../jobs/records/check-result.ts';
import { REJECT_COLUMNS } from '../../jobs/records/reject-columns.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Attempt } from '../attempts.ts';
import { ownRows } from '../formats/own-rows.ts';
import { INPUT_FORMATS } from '../formats/registry.ts';
import type { Plan } from '../planning/plan.ts';
import type { Executed } from '../stages/execute.ts';
import { MOST_EXAMPLES } from '../tasks/results.ts';
import type { Target } from './held-rows.ts';
import { assertPassed } from './results.ts';
import { checkAllRows } from './rows.ts';
import { checkColumns, checkMinRows, checkRejected, checkShrink } from './totals.ts';

/** What a run is about to deliver. */
export interface Candidate extends Pick<Executed, 'made' | 'results'> {
  plan: Plan;
  /** Absent for a run that found nothing new to read. */
  counts: Pick<Outcome, 'rows' | 'sources'> | undefined;
  target?: Target | undefined;
}

/** Gives the result of every check, or throws those that failed. Either way the run's record gets them all. */
export async function runChecks(
  checks: Checks | undefined,
  candidate: Candidate,
  attempt: Attempt,
): Promise<CheckResult[]> {
  const { minRows, maxShrink, maxRejected, columns } = checks ?? {};
  const { plan, counts, target, made } = candidate;
  const rowsAfter = sum(made, ({ part }) => part.rows);
  const results: CheckResult[] = [];
  if (minRows !== undefined) results.push(checkMinRows(minRows, counts?.rows ?? undefined));
  if (maxShrink !== undefined) results.push(checkShrink(maxShrink, target?.version, rowsAfter));
  if (maxRejected !== undefined)
    results.push(await checkRejected(maxRejected, counts?.sources, () => firstRejects(candidate, attempt)));
  if (columns) results.push(checkColumns(target?.version, plan.columns));
  results.push(...(await checkAllRows(plan, candidate, target, attempt)));
  attempt.progress.update({ checks: results });
  assertPassed(results);
  return results;
}

/** A run that fails publishes no bad rows either, so its message has to show some. */
async function firstRejects({ results }: Candidate, { catalog: { store }, runStage }: Attempt): Promise<RowExample[]> {
  const files = results.flatMap(({ rejects }) => rejects).slice(0, MOST_EXAMPLES);
  if (files.length === 0) return [];
  const streams = await Promise.all(
    files.map(async ({ location, size, stamp }) => {
      const file = { location, size, stamp, label: 'bad rows', folders: [] };
      return ownRows(store, file, await INPUT_FORMATS.parquet.inspectOwn(store, file), REJECT_COLUMNS);
    }),
  );
  const types = REJECT_COLUMNS.map(({ type }) => type);
  const [found] = await runStage('check', [{ streams, types, sink: { kind: 'rows', limit: MOST_EXAMPLES } }]);
  return (found?.rows ?? []).map((cells) => {
    const named = REJECT_COLUMNS.map(({ name }, at) => [name, cells[at] ?? null] as const);
    const shown = named.filter(([name, text]) => text !== null && ['line', 'column', 'value', 'reason'].includes(name));
    return { file: new Map(named).get('file') ?? undefined, values: Object.fromEntries(shown) };
  });
}
