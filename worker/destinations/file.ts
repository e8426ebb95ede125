import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { newRejectsRun } from '../../infra/catalog/sweep-store.ts';
import { sweepScratch, withScratch } from '../../infra/scratch.ts';
import type { Content } from '../../infra/store/store.ts';
import type { Output, Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import { sourceFeeds } from '../../jobs/plan/flow.ts';
import { sparkNotices } from '../../jobs/plan/spark-limits.ts';
import { NO_OUTCOME, type Outcome } from '../../jobs/records/run-record.ts';
import { iso, shifted } from '../../jobs/time/time-range.ts';
import { type Attempt, inAttempts, plansInMemory } from '../attempts.ts';
import { checkOrdersOf } from '../checks/orders.ts';
import { runChecks } from '../checks/run-checks.ts';
import type { PlainTable } from '../formats/format.ts';
import { statedRows } from '../formats/inspection.ts';
import { Join } from '../formats/join.ts';
import { FINAL_FORMS, formatOf, OUTPUT_FORMATS } from '../formats/registry.ts';
import { Inspections } from '../planning/inspections.ts';
import { assertSound, type Plan } from '../planning/plan.ts';
import { type Destination, runSteps } from '../run.ts';
import type { RunServices } from '../services.ts';
import { balance } from '../stages/balance.ts';
import type { Executed } from '../stages/execute.ts';
import { noticeFields, rejectsNotice, taskNotices } from '../stages/notices.ts';
import type { Progress } from '../stages/progress.ts';
import { allRowsOf } from '../stages/stages.ts';
import { writeBadFileRows } from '../targets/bad-file-rows.ts';
import { badFilesInRecord, badFilesOf } from '../targets/bad-files.ts';
import type { Task } from '../tasks/task.ts';
import { appendRejects } from './publish-run.ts';
import { type SelectedUnion, selectUnion, UNION_NAME } from './unpublished.ts';

export interface ExportRequest {
  union: Union;
  output: Output;
  /** What the rows are made into at the end. The output is then plain CSV. */
  form?: keyof typeof FINAL_FORMS | undefined;
  /** The file that will be written, which is therefore not read. */
  file?: string | undefined;
  /** Where the parts are made. Beside the file is best, so that a single part only has to be moved. */
  folder?: string | undefined;
  labelFrom?: string | undefined;
  labels?: Map<string, string> | undefined;
  progress: Progress;
  signal: AbortSignal;
}

/** Computes a union as one file. `take` gets it only when every row is checked and the types are final. */
export function exportRows(
  request: ExportRequest,
  services: RunServices,
  take: (content: Content) => Promise<void>,
): Promise<Outcome> {
  const { union, progress, signal } = request;
  return withScratch(request.folder ?? services.scratch, async (scratch) => {
    await sweepScratch(dirname(scratch));
    const origin = { run: `union-${randomUUID()}`, job: UNION_NAME };
    const plans = plansInMemory<Outcome>(scratch);
    const context = {
      origin,
      union,
      plans,
      inspections: new Inspections(services),
      progress,
      signal,
      retries: 0,
    };
    return inAttempts(context, services, async (attempt) => {
      const { folder } = attempt;
      const join = new Join(folder, OUTPUT_FORMATS[request.output.format].seam(), request.folder !== undefined);
      const select = () => fileDestination({ ...request, origin, join, take }, services, attempt);
      return runSteps(select, attempt).finally(() => join.finish().catch(() => {}));
    });
  });
}

interface Export extends ExportRequest {
  origin: Task['origin'];
  join: Join;
  take(content: Content): Promise<void>;
}

async function fileDestination(
  request: Export,
  services: RunServices,
  attempt: Attempt,
): Promise<Destination<Outcome>> {
  const { union, output, form, join } = request;
  const { report, wrong, folder } = attempt;
  const moment = { scheduledAt: iso(services.now()), window: null };
  const selected = await selectUnion(union, moment, attempt, { ...request, waitsForWriters: true });
  return {
    request: { ...selected, output },
    async arrange(plan) {
      assertSound(report, plan);
      const rows = foreseenRows(plan, union);
      if (form && rows !== undefined) FINAL_FORMS[form].checkRowCount(rows);
      // Splicing is only copying, so making parts side by side and then joining them would copy everything twice.
      const method = !wrong.includes('splice') && looksSpliceable(plan) ? 'splice' : undefined;
      const checks = checkOrdersOf(plan);
      return {
        ...allRowsOf(plan, union),
        sizing: method ? { ...plan.sizing, leastBytes: Infinity } : plan.sizing,
        stage: 'write',
        sinkOf: (index) => ({ kind: 'part', index, columns: plan.columns, output, to: { folder }, method, checks }),
        written: (name) => join.add(name),
        deliver: (executed) => deliver(request, { ...selected, plan, executed }, services, attempt),
      };
    },
  };
}

async function deliver(
  request: Export,
  { union, moment, sources, plan, executed }: SelectedUnion & { plan: Plan; executed: Executed },
  services: RunServices,
  attempt: Attempt,
): Promise<Outcome> {
  const { output, file, origin, join, signal, progress } = request;
  const counts = balance(plan, executed);
  const checks = await runChecks(union.checks, { ...executed, plan, counts }, attempt);
  const badFiles = await writeBadFileRows(badFilesOf(sources), origin, attempt.folder, attempt.catalog);

  progress.stage('join');
  const table = { path: await join.finish(), columns: plan.columns, rows: must(counts.rows) };
  const finished = await inFinalForm(table, request);
  const deadline = shifted(services.now(), '6h', 1);
  const control = { id: newRejectsRun(origin.run), signal, deadline, resumable: false, retries: 0 };
  const found = {
    badFiles,
    read: plan.sources.flatMap((source) => source.files),
    unread: [],
    results: executed.results,
  };
  await appendRejects(control, { ...union, name: origin.job }, moment, found, services);
  await request.take({ file: finished });

  const notices = [
    ...rejectsNotice(counts.sources, union.errorsInto),
    ...plan.findings.notices,
    ...attempt.report.notices,
    ...(output.format === 'parquet' ? sparkNotices(plan.columns, request.union) : []),
    ...taskNotices(executed),
  ];
  return {
    ...NO_OUTCOME,
    ...counts,
    location: file ?? null,
    checks,
    badFiles: badFilesInRecord(sources),
    ...noticeFields(notices),
  };
}

async function inFinalForm(table: PlainTable, { form, signal }: ExportRequest): Promise<string> {
  if (!form) return table.path;
  const path = `${table.path}.${form}`;
  await FINAL_FORMS[form].write(table, path, signal);
  return path;
}

const isPlainUnion = (feeds: Plan['feeds']) =>
  feeds.every(({ origin, filters }) => origin.kind === 'source' && filters.length === 0);

/** How many rows the result will have, if every file states its own and none can be left out. */
function foreseenRows({ feeds, sources }: Plan, { errorsInto }: Union): number | undefined {
  if (errorsInto || !isPlainUnion(feeds)) return undefined;
  return statedRows(sourceFeeds(feeds).flatMap(({ origin }) => must(sources[origin.index]).files));
}

function looksSpliceable({ feeds, sources, output }: Plan): boolean {
  const files = sources.flatMap(({ pieces }) => pieces.map(({ file }) => file));
  return (
    isPlainUnion(feeds) &&
    files.length > 0 &&
    files.every((file) => file.format.kind === output.format && formatOf(file).splicing)
  );
}
