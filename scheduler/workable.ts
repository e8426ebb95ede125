import type { Definition } from '../jobs/definition/job-schema.ts';
import { type Diagnostic, diagnostic, messagesOf, say, wordingOf } from '../jobs/diagnostics.ts';
import { fromFailure } from '../jobs/errors.ts';
import type { PlanReport } from '../jobs/records/reports.ts';
import type { SchedulerServices } from './services.ts';

export type Conflict = PlanReport['conflicts'][number];

const introduced = (words: string, found: Diagnostic): Diagnostic =>
  diagnostic(found.code, say`${words}: ${wordingOf(found)}`, found);

/** No plan if a file is bad, since it may be mended by the time the job runs. */
export const unlessBadData = (planning: Promise<PlanReport>): Promise<PlanReport | undefined> =>
  planning.catch((error) => (error.code === 'bad_data' ? undefined : Promise.reject(error)));

/** Refuses a job that cannot work, and gives the notices of one that can. `pickTransient` picks more conflicts that will go away. */
export async function checkWorkable(
  { reader }: SchedulerServices,
  definition: Definition,
  signal: AbortSignal,
  pickTransient?: (conflicts: Conflict[]) => Promise<Conflict[]>,
): Promise<Diagnostic[]> {
  const plan = await unlessBadData(reader.plan(definition, signal, 'submission'));
  const { onArrival, waitFor } = definition.schedule ?? {};
  const absent = plan?.conflicts.filter(({ code }) => code === 'not_found') ?? [];
  // Such a job is there to wait for its files, and without them the plan can say nothing useful about columns.
  if ((onArrival || waitFor) && absent.length > 0 && !plan?.conflicts.some(({ code }) => code === 'refused'))
    return absent.map((found) => introduced('The job waits, and its columns are checked at the first run', found));
  // A bad file may be mended by the time the job runs, and a type that is still a guess may turn out otherwise.
  const transient =
    plan?.conflicts.filter(({ code }) => code === 'bad_data' || (code === 'guessed' && !plan.certain)) ?? [];
  const others = plan?.conflicts.filter((conflict) => !transient.includes(conflict)) ?? [];
  transient.push(...((await pickTransient?.(others)) ?? []));
  const permanent = others.filter((conflict) => !transient.includes(conflict));
  if (permanent[0])
    throw fromFailure({
      code: permanent[0].code === 'guessed' ? 'conflict' : permanent[0].code,
      message: messagesOf(permanent).join('\n'),
      diagnostics: plan?.diagnostics.filter((_, at) => permanent.some((conflict) => conflict === plan.conflicts[at])),
    });
  return [
    ...transient.map((found) => introduced('As things are now, a run would fail', found)),
    ...(plan?.notices ?? []),
  ];
}
