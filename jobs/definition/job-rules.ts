import { mention, permit, say, setting, unset } from '../diagnostics.ts';
import { checkCron } from '../time/schedule.ts';
import { instantOf } from '../time/time-range.ts';
import { checkExpressions, checkSyntax } from './expression-rules.ts';
import { InvalidJob, refuse } from './invalid-job.ts';
import { allSources, datasetsWrittenBy, type Job, keepsRows, toJob, type Union, usesPeriod } from './job.ts';
import type { Definition } from './job-schema.ts';
import { type KeyPath, problemAt } from './schema-issues.ts';
import type { Source } from './source-schema.ts';

/** What one batch of an appending job is. */
export type BatchKind = 'window' | 'file' | 'result';

const isPlain = (union: Pick<Source, 'operation'>) => (union.operation ?? 'union') === 'union';

export function batchKindOf(union: Union, readsPublished = false): BatchKind {
  if (usesPeriod(union)) return 'window';
  const byFile = allSources(union.sources).every(
    (source) => isPlain(source) && !source.rows && !source.summarize && !source.time?.last,
  );
  return byFile && isPlain(union) && !Array.isArray(union.orderBy) && !readsPublished ? 'file' : 'result';
}

export const REPEATS_ROWS = say`Appending this job on a schedule would add the same rows again on every run, because its result is not made file by file. Give each source ${setting('time.last', 'period')} so that each run adds its own window, or use ${setting('target.mode', 'replace')}.`;

/** Every check that needs no file. */
export function validJob(definition: Definition): Job {
  const job = toJob(definition);
  checkSources(job.sources, job.timezone, ['sources']);
  checkRules(job);
  const { dataset, mode } = job.target;
  if (job.trigger?.kind === 'cron') {
    const fault = checkCron(job.trigger.cron, job.timezone);
    if (fault) refuse(`schedule.cron ${fault}.`, 'schedule', 'cron');
  }
  for (const written of datasetsWrittenBy(job)) {
    if (allSources(job.sources).some((source) => source.dataset === written)) {
      refuse(
        `${written} is one of the job's own sources, so the job cannot write to it.`,
        written === dataset ? 'target' : 'errorsInto',
      );
    }
  }
  if (job.errorsInto === dataset) refuse('errorsInto must be another dataset than the target.', 'errorsInto');
  if (mode === 'merge' && job.target.changedFiles === 'replace') {
    refuse(
      say`A merge takes a changed file as a newer delivery, so ${unset('target.changedFiles')} does not apply. Leave it out. To replace the rows of a file, run the job with ${permit('reload')}.`,
      'target',
      'changedFiles',
    );
  }
  if (usesPeriod(job)) checkPeriod(job);
  if (mode === 'append' && job.trigger && batchKindOf(job) === 'result') refuse(REPEATS_ROWS, 'target', 'mode');
  return job;
}

export function checkRules({ checks }: Pick<Union, 'checks'>): void {
  for (const [name, text] of Object.entries(checks?.rules ?? {})) checkSyntax(text, ['checks', 'rules', name]);
}

function checkPeriod(job: Job): void {
  const period = mention('time.last', 'period');
  if (job.trigger?.kind === 'arrival')
    refuse(
      say`${period} needs ${setting('schedule.cron')} or ${setting('schedule.after')}: an arrival has no period. An append takes new files without it.`,
      'schedule',
    );
  if (!job.trigger)
    refuse(
      say`${period} needs a ${mention('schedule')}, such as one with ${setting('schedule.cron')}: a period runs from one fire time to the next.`,
      'sources',
    );
  if (job.target.mode === undefined) {
    refuse(
      say`This job uses ${period}, so say what happens to earlier windows: ${setting('target.mode', 'append')} keeps them, ${setting('target.mode', 'replace')} keeps only the latest.`,
      'target',
    );
  }
  if (keepsRows(job.target) && !isWindowed(job)) {
    refuse(
      say`A source without ${setting('time.last', 'period')} would be added again with every window. Give every source of the union the period.`,
      'sources',
    );
  }
}

/** Whether every row of the result belongs to one window. What is subtracted, or intersected with, need not. */
function isWindowed(node: Pick<Source, 'time' | 'sources' | 'operation'>): boolean {
  if (node.time?.last === 'period') return true;
  const windowed = node.sources?.map(isWindowed) ?? [false];
  if (node.operation?.startsWith('except')) return windowed[0] === true;
  return node.operation?.startsWith('intersect') ? windowed.includes(true) : !windowed.includes(false);
}

export function checkSources(sources: Source[], zone: string, parent: KeyPath): void {
  sources.forEach((source, at) => {
    const path = [...parent, at];
    const { from, before } = source.time ?? {};
    if (from !== undefined && before !== undefined && instantOf(from, zone) >= instantOf(before, zone)) {
      throw new InvalidJob([
        problemAt([...path, 'time'], ': "from" must be earlier than "before", which is not included.'),
      ]);
    }
    checkExpressions(source, path);
    checkSources(source.sources ?? [], zone, [...path, 'sources']);
  });
}
