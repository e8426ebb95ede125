import { writeFile } from 'node:fs/promises';
import { DateTime } from 'luxon';
import { writeJobFile } from '../../jobs/definition/job-file.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Backfill, JobView } from '../../jobs/records/job-record.ts';
import type { Permissions, Run } from '../../jobs/records/run-record.ts';
import { count, shellWord } from '../../jobs/wording.ts';
import type { VarFlag } from '../flag-values.ts';
import { interruptSignal } from '../interrupt.ts';
import { loadDefinition, readText } from '../job-path.ts';
import { type JsonFlag, present, printJson, tell } from '../terminal/output.ts';
import { runTable } from '../terminal/run-report.ts';
import { facts, table, timeInWords, windowInWords } from '../terminal/table.ts';
import { connect, follow, type WaitFlags } from './remote.ts';

const inZone = ({ definition }: JobView, time: string) =>
  DateTime.fromISO(time, { zone: definition.timezone ?? 'UTC' }).toFormat('ccc yyyy-MM-dd HH:mm:ss ZZ');

const byWhom = (name: string | undefined) => (name ? ` by ${name}` : '');

const jobFacts = (job: JobView): Parameters<typeof facts>[0] => [
  ['Job', job.name],
  ['Target', job.dataset],
  ['Schedule', `${job.schedule}${job.paused ? `, paused${byWhom(job.pausedBy)}` : ''}`],
  ['Version', `${job.version}, saved ${timeInWords(job.updatedAt)}${byWhom(job.updatedBy)}`],
  ['Applied from', job.origin && `${job.origin.file} of ${job.origin.set}`],
  ['Next runs', job.nextRuns.map((time) => inZone(job, time)).join('\n') || undefined],
  ['Held up', job.heldBy.map(({ reason }) => reason).join('\n') || undefined],
  ['Last run', job.lastRun && `${job.lastRun.status}, ${timeInWords(job.lastRun.finishedAt)} (${job.lastRun.id})`],
  ['Last new rows', timeInWords(job.lastNewRowsAt)],
  ['Overdue since', timeInWords(job.overdueSince)],
  ['Error', job.lastRun?.error?.message],
  ['Notices', job.lastRun?.notices.join('\n') || undefined],
];

function changesInWords(changes: string[] | null): string {
  if (changes === null) return 'Saved.';
  if (changes.length === 0) return 'Nothing has changed.';
  return ['Updated; it keeps its place in the schedule.', ...changes].join('\n  ');
}

export async function submit(
  file: string,
  flags: WaitFlags & VarFlag & { idempotencyKey?: string; ifVersion?: string },
): Promise<void> {
  const definition = await loadDefinition(file, flags.var, validJob);
  const client = await connect();
  const { run, job, changes, notices } = await client.submit(definition, flags.idempotencyKey, flags.ifVersion);
  for (const notice of notices) tell(notice, 'notice');
  if (run) return follow(client, run, flags);
  if (!job) return;
  if (flags.wait)
    tell(
      `A recurring job has no run to wait for. To run it now: unionyard jobs trigger ${shellWord(job.name)} --wait`,
      'notice',
    );
  present({ ...job, changes }, flags, () => `${changesInWords(changes)}\n${facts(jobFacts(job))}`);
}

export async function list(flags: JsonFlag): Promise<void> {
  const row = (job: JobView) => [
    job.name,
    job.dataset,
    job.schedule,
    job.paused ? 'paused' : timeInWords(job.nextRuns[0]),
    job.problems.join(', ') || job.lastRun?.status,
    job.heldBy[0]?.reason,
  ];
  present(await (await connect()).jobs(), flags, (jobs) =>
    jobs.length > 0
      ? table(['job', 'target', 'schedule', 'next', 'state', 'held up'], jobs.map(row))
      : 'No recurring jobs. Submit one that has a "schedule".',
  );
}

export async function show(name: string, flags: JsonFlag & { definition?: boolean }): Promise<void> {
  const job = await (await connect()).job(name);
  if (flags.definition) return present(job.definition, flags, (definition) => writeJobFile(definition).trimEnd());
  const missing = job.windowed ? job.missing.map(windowInWords).join('\n') || 'none' : undefined;
  present(job, flags, () => facts([...jobFacts(job), ['Missing windows', missing]]));
}

export async function pause(name: string, flags: JsonFlag): Promise<void> {
  present(
    await (await connect()).pause(name),
    flags,
    () => `${name} is paused. Runs that wait or are queued still finish.`,
  );
}

export async function resume(name: string, flags: JsonFlag): Promise<void> {
  present(await (await connect()).resume(name), flags, (job) => `Resumed.\n${facts(jobFacts(job))}`);
}

export async function trigger(name: string, { allowMissing, force, ...flags }: WaitFlags & Permissions): Promise<void> {
  const client = await connect();
  await follow(client, await client.trigger(name, { allowMissing, force }), flags);
}

export async function reload(name: string, glob: string, flags: WaitFlags): Promise<void> {
  const client = await connect();
  await follow(client, await client.reload(name, glob), flags);
}

export async function backfill(name: string, { json, wait, ...request }: WaitFlags & Backfill): Promise<void> {
  const client = await connect();
  const result = await client.backfill(name, request);
  const { windows, runs } = result;
  if (wait && runs.length > 0) {
    const ended: Run[] = [];
    for (const { id } of runs) ended.push(await client.wait(id, { signal: interruptSignal() }));
    for (const notice of new Set(ended.flatMap((run) => run.notices))) tell(notice, 'notice');
    if (ended.some((run) => run.status !== 'succeeded')) process.exitCode = 1;
    return present({ windows, runs: ended }, { json }, () => runTable(ended));
  }
  const none = `Nothing to run: in that time, no window that has ended is missing.${request.all ? '' : ' --all runs published windows again.'}`;
  present(result, { json }, () =>
    windows.length === 0
      ? none
      : [
          `${request.dryRun ? 'Would run' : 'Queued'} ${count(windows.length, 'window')}:`,
          ...windows.map(windowInWords),
        ].join('\n  '),
  );
}

export async function remove(name: string, flags: JsonFlag): Promise<void> {
  present(await (await connect()).deleteJob(name), flags, () => `${name} is deleted. Its data stays.`);
}

export async function exportAll({ output }: { output?: string }): Promise<void> {
  const exported = await (await connect()).exportJobs();
  if (output === undefined) return printJson(exported);
  await writeFile(output, `${JSON.stringify(exported, null, 2)}\n`);
  tell(`Exported ${count(exported.jobs.length, 'job')} to ${output}.`);
}

function parseOrNothing(json: string) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export async function importAll(file: string, flags: JsonFlag): Promise<void> {
  const exported = parseOrNothing(await readText(file));
  if (!Array.isArray(exported?.jobs))
    throw new UnionyardError(
      'invalid_job',
      `${file === '-' ? 'The input' : file} is not what "unionyard jobs export" writes.`,
    );
  present(await (await connect()).importJobs(exported), flags, (names) => `Imported ${count(names.length, 'job')}.`);
}
