import { readSettings } from '../../infra/settings.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import { writeJobFile } from '../../jobs/definition/job-file.ts';
import { checkSources, validJob } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Permissions } from '../../jobs/records/run-record.ts';
import { instantOf, isInstant } from '../../jobs/time/time-range.ts';
import { planOnly } from '../../worker/destinations/plan-only.ts';
import { planReport } from '../../worker/destinations/plan-report.ts';
import { localServices } from '../../worker/services.ts';
import type { VarFlag } from '../flag-values.ts';
import { interruptSignal } from '../interrupt.ts';
import { loadDefinition } from '../job-path.ts';
import { runHere } from '../run-here.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { planInWords } from '../terminal/plan-report.ts';
import { progressBar } from '../terminal/progress-bar.ts';
import { reportEnd } from '../terminal/run-report.ts';

/** Up to this much CSV is read through, so that the plan's types are those of the run. */
const SURVEY_BYTES = 256 * 2 ** 20;

function timeOf(at: string | undefined, { timezone = 'UTC' }: Definition): number | undefined {
  if (at !== undefined && !isInstant(at))
    throw new UnionyardError('usage', '--at must be a date or time such as 2026-03-14 or 2026-03-14T02:00:00Z.');
  return at === undefined ? undefined : instantOf(at, timezone);
}

export async function run(file: string, flags: JsonFlag & VarFlag & Permissions & { at?: string }): Promise<void> {
  const definition = await loadDefinition(file, flags.var, validJob);
  const bar = progressBar();
  const options = {
    at: timeOf(flags.at, definition),
    allowMissing: flags.allowMissing,
    force: flags.force,
    reload: flags.reload,
    signal: interruptSignal(),
    onProgress: bar.show,
  };
  reportEnd(await runHere(definition, readSettings(), options).finally(bar.close), flags);
}

export async function plan(
  file: string,
  flags: JsonFlag & VarFlag & { at?: string; definition?: boolean },
): Promise<void> {
  const definition = await loadDefinition(file, flags.var, (given) =>
    given.target ? validJob(given) : checkSources(toUnion(given).sources, given.timezone ?? 'UTC', ['sources']),
  );
  const options = {
    at: timeOf(flags.at, definition) ?? Date.now(),
    surveyBytes: SURVEY_BYTES,
    signal: interruptSignal(),
  };
  const report = planReport(definition, await planOnly(definition, localServices(readSettings()), options));
  if (flags.definition) present(report.definition, flags, (compiled) => writeJobFile(compiled).trimEnd());
  else present(report, flags, planInWords);
  for (const { message } of report.notices) tell(message, 'notice');
  for (const { message } of report.conflicts) tell(message, 'conflict');
  if (report.conflicts.length > 0) process.exitCode = 1;
}
