import { fromFailure } from '../../jobs/errors.ts';
import { titleOf } from '../../jobs/records/check-result.ts';
import { causeInWords } from '../../jobs/records/run-cause.ts';
import { type Outcome, type Run, type RunSummary, stageInWords } from '../../jobs/records/run-record.ts';
import { count, durationInWords, shellWord, withCommas } from '../../jobs/wording.ts';
import { type JsonFlag, print, printJson, tell } from './output.ts';
import { facts, table, timeInWords, windowInWords } from './table.ts';

const between = (from: string | null, to: string | null) =>
  from ? durationInWords((to ? Date.parse(to) : Date.now()) - Date.parse(from)) : undefined;

const receiptTable = ({ sources }: Outcome): string =>
  table(
    ['source', 'files', 'read', 'filtered', 'rejected'],
    sources.map(({ name, files, read, filtered, rejected }) => [name, files, read, filtered, rejected]),
  );

function checkTable({ checks = [] }: Outcome): string | undefined {
  const rows = checks.map((result) => [titleOf(result), result.status, result.message]);
  return rows.length > 0 ? table(['check', 'result', ''], rows) : undefined;
}

export const outcomeTables = (outcome: Outcome): string =>
  [receiptTable(outcome), checkTable(outcome)].filter(Boolean).join('\n\n');

function partitionsInWords({ partitions: { total, done, reused, spliced } }: Outcome): string {
  const ways = [reused > 0 && `${reused} reused`, spliced > 0 && `${spliced} spliced`].filter(Boolean).join(', ');
  return `${done < total ? `${done} of ` : ''}${count(total, 'partition')}${ways && ` (${ways})`}`;
}

function mergedInWords({ merged }: Outcome): string | undefined {
  if (!merged) return undefined;
  const shown = Object.entries(merged).filter(([what, rows]) => what !== 'deleted' || rows > 0);
  return shown.map(([what, rows]) => `${withCommas(rows)} ${what}`).join(', ');
}

export function outcomeLine(outcome: Outcome, took: string | undefined): string {
  const removed = outcome.removed > 0 ? ` (${withCommas(outcome.removed)} removed by the operation)` : '';
  const merged = outcome.merged ? ` (${mergedInWords(outcome)})` : '';
  const place = outcome.location
    ? ` -> ${outcome.location}${outcome.version ? ` (version ${outcome.version})` : ''}`
    : '';
  return `${count(outcome.rows ?? 0, 'row')}${merged}${removed}, ${partitionsInWords(outcome)}, ${took}${place}`;
}

/** Says how a run ended, and fails the command unless it succeeded. */
export function reportEnd(run: Run, { json }: JsonFlag): void {
  if (json) printJson(run);
  for (const notice of run.notices) if (notice !== run.reason) tell(notice, 'notice');
  // `printed` keeps `main` from printing a second JSON value for the failure.
  if (run.status !== 'succeeded')
    throw Object.assign(fromFailure(run.error ?? { code: 'superseded', message: run.reason ?? '' }), { printed: true });
  if (!json) print(`${outcomeTables(run)}\n${outcomeLine(run, between(run.startedAt, run.finishedAt))}`);
}

export function runTable(runs: RunSummary[]): string {
  if (runs.length === 0) return 'No runs.';
  const note = (run: RunSummary) =>
    (run.error?.message ?? run.reason ?? (run.status === 'running' ? stageInWords(run.stage) : (run.notices[0] ?? '')))
      .split('\n')[0]
      ?.slice(0, 70);
  return table(
    ['run', 'job', 'status', 'scheduled', 'took', 'rows', 'note'],
    runs.map((run) => [
      run.id,
      run.job,
      run.status,
      timeInWords(run.scheduledAt),
      between(run.startedAt, run.finishedAt),
      run.rows,
      note(run),
    ]),
  );
}

function loadedTable({ id, dataset, loaded }: Run): string | undefined {
  if (!loaded?.count) return undefined;
  const shown = table(
    ['loaded file', 'read', 'rows'],
    loaded.files.map(({ file, read, rows }) => [file, read, rows]),
  );
  const more = loaded.count - loaded.files.length;
  const command = `unionyard datasets files ${shellWord(dataset)} --run ${shellWord(id)}`;
  return more > 0 ? `${shown}\nAnd ${count(more, 'more file')}: ${command}` : shown;
}

export function runDetail(run: Run): string {
  const head = facts([
    ['Run', run.id],
    ['Job', run.job],
    ['Status', run.status],
    ['Reason', run.reason],
    ['Error', run.error && `${run.error.message} [${run.error.code}]`],
    ['Started by', causeInWords(run)],
    ['Asked by', run.requestedBy],
    ['Scheduled', timeInWords(run.scheduledAt)],
    ['Window', run.window && windowInWords(run.window)],
    ['In queue', between(run.createdAt, run.startedAt ?? run.finishedAt)],
    ['Took', between(run.startedAt, run.finishedAt)],
    ['Rows', run.rows],
    ['Merged', mergedInWords(run)],
    ['Partitions', partitionsInWords(run)],
    ['Target', run.location ? `${run.location} (version ${run.version})` : run.dataset],
    ['Notices', run.notices.join('\n') || undefined],
  ]);
  const stages = table(
    ['stage', 'tasks', 'took'],
    run.stages.map((stage) => [
      stage.name,
      stage.tasks > 0 ? `${stage.done}/${stage.tasks}` : '',
      between(stage.startedAt, stage.finishedAt),
    ]),
  );
  const tasks = table(
    ['task', 'stage', 'status', 'worker', 'attempts', 'took', 'rows', 'by'],
    run.tasks.map((task) => [
      task.id,
      task.stage,
      task.status,
      task.worker,
      task.attempts,
      between(task.startedAt, task.finishedAt),
      task.rows,
      task.method,
    ]),
  );
  return [
    head,
    run.sources.length > 0 && receiptTable(run),
    loadedTable(run),
    checkTable(run),
    run.stages.length > 0 && stages,
    run.tasks.length > 0 && tasks,
  ]
    .filter(Boolean)
    .join('\n\n');
}
