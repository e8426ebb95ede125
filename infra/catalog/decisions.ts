import { randomUUID } from 'node:crypto';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import type { Failure } from '../../jobs/errors.ts';
import type { Guess } from '../../jobs/guesses.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Version } from '../../jobs/records/version.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { notInTable, withTableStates } from './delta-checks.ts';
import { historyNotice } from './history.ts';
import { missedTable, settle } from './settle.ts';
import { isWhole, prepareVersionFile, readVersionFile } from './version-files.ts';

export type Ending = { outcome: Outcome } | { error: Failure };

/** A run has ended; or its next plan is open, and these guesses of its earlier plans were wrong. */
export type RunState = Ending | { open: number; wrong: Guess[] };

/**
 * The one decision about a plan, made by create-if-absent. The coordinator, a cancel, the time limit and the sweep all
 * compete for it, so none of them acts on a plan that another has decided otherwise.
 */
type Mark =
  | { decision: 'commit'; dataset: string; number: number; proposal: string }
  /** Without an ending, the run goes on with its next plan. */
  | { decision: 'abort'; ending?: Ending | undefined; wrong?: Guess | undefined };

/** Where a run stands according to the store. A commit that was decided but not finished is finished on the way. */
export async function runStateOf(catalog: Catalog, run: string): Promise<RunState> {
  const wrong: Guess[] = [];
  for (let plan = 0; ; plan++) {
    const mark = await getJson<Mark>(catalog.store, catalog.layout.mark(run, plan));
    if (!mark) return { open: plan, wrong };
    if (mark.decision === 'abort' && mark.wrong) wrong.push(mark.wrong);
    const ending = mark.decision === 'abort' ? mark.ending : await carryOut(catalog, run, plan, mark);
    if (ending) return ending;
  }
}

/** Gives nothing when another run took the version's number. */
async function carryOut(
  catalog: Catalog,
  run: string,
  plan: number,
  { dataset, number, proposal }: Extract<Mark, { decision: 'commit' }>,
): Promise<Ending | undefined> {
  const { store, layout } = catalog;
  const proposed = await store.get(`${layout.plan(run, plan)}/${proposal}`);
  if (proposed) await store.create(layout.version(dataset, number), proposed);
  const version = await readVersionFile(catalog, dataset, number);
  if (version?.run !== run || version.plan !== plan) return undefined;
  if (isWhole(version)) await settle(catalog, dataset, version);
  const mayHaveTable = !isWhole(version) || version.delta !== undefined;
  if (mayHaveTable && (await missedTable(catalog, dataset, number)))
    return { error: notInTable(dataset, number).toJSON() };
  const notice = await historyNotice(catalog, dataset, number);
  return { outcome: notice ? withNotice(version.outcome, notice) : version.outcome };
}

function withNotice(outcome: Outcome, notice: Diagnostic): Outcome {
  const { notices, diagnostics = [] } = outcome;
  return { ...outcome, notices: [notice.message, ...notices], diagnostics: [notice, ...diagnostics] };
}

async function decide(catalog: Catalog, run: string, plan: number, mark: Mark): Promise<RunState> {
  await catalog.store.create(catalog.layout.mark(run, plan), jsonBytes(mark));
  return runStateOf(catalog, run);
}

export async function commit(catalog: Catalog, dataset: string, version: Version): Promise<RunState> {
  const { run, plan, number } = version;
  const proposal = `proposal-${randomUUID()}.json`;
  const bytes = await prepareVersionFile(catalog, dataset, await withTableStates(catalog, dataset, version));
  await catalog.store.put(`${catalog.layout.plan(run, plan)}/${proposal}`, bytes);
  return decide(catalog, run, plan, { decision: 'commit', dataset, number, proposal });
}

/** Gives up one plan, so that the run can make another. */
export const abandon = (catalog: Catalog, run: string, plan: number, wrong?: Guess): Promise<RunState> =>
  decide(catalog, run, plan, { decision: 'abort', wrong });

/** Ends the run this way, unless it has already ended in another, and removes all that it left in the store. */
export async function end(catalog: Catalog, run: string, ending: Ending): Promise<Ending> {
  let state = await runStateOf(catalog, run);
  while ('open' in state) state = await decide(catalog, run, state.open, { decision: 'abort', ending });
  await removeRunFolder(catalog, run);
  return state;
}

/** Only for a run that has ended. */
export async function removeRunFolder({ store, layout }: Catalog, run: string): Promise<void> {
  for (const plan of await store.folders(layout.run(run)))
    await store.discard(layout.staging(run, Number(plan.slice('plan-'.length))));
  await store.removeFolder(layout.run(run));
}
