import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sweepScratch, withScratch } from '../infra/scratch.ts';
import type { Content } from '../infra/store/store.ts';
import type { Output, Union } from '../jobs/definition/job.ts';
import { hasCode } from '../jobs/errors.ts';
import { inWords } from '../jobs/file-findings.ts';
import type { Guess } from '../jobs/guesses.ts';
import { surpriseIn } from '../jobs/guesses.ts';
import { NO_OUTCOME, type Outcome } from '../jobs/records/run-record.ts';
import { iso, shifted } from '../jobs/time/time-range.ts';
import { balance, bounded, rejectsNotice } from './execution/balance.ts';
import { execute } from './execution/execute.ts';
import type { Progress } from './execution/progress.ts';
import { stagesOf } from './execution/stages.ts';
import { Join } from './formats/join.ts';
import { formatOf, OUTPUT_FORMATS } from './formats/registry.ts';
import { Inspections } from './planning/inspections.ts';
import { assertSound, makePlan } from './planning/plan.ts';
import { publishRejects } from './run.ts';
import type { RunServices } from './services.ts';
import { expandTables } from './sources/expand-tables.ts';
import { type Report, resolve } from './sources/resolve.ts';
import { withStableFiles } from './sources/stable-files.ts';

export interface ExportRequest {
  union: Union;
  output: Output;
  /** The file that will be written, which is therefore not read. */
  file?: string | undefined;
  /** Where the parts are made. Beside the file is best, so that a single part only has to be moved. */
  folder?: string | undefined;
  labelFrom?: string | undefined;
  progress: Progress;
  signal: AbortSignal;
}

const MOST_RESTARTS = 8;

/** Computes a union as one file. `deliver` gets it only when every row is checked and the types are final. */
export function exportRows(
  request: ExportRequest,
  services: RunServices,
  deliver: (content: Content) => Promise<void>,
): Promise<Outcome> {
  return withScratch(request.folder ?? services.scratch, async (scratch) => {
    await sweepScratch(dirname(scratch));
    const inspections = new Inspections(services.catalog.store);
    const wrong: Guess[] = [];
    for (let plan = 0; ; plan++) {
      try {
        const { outcome, content } = await writeParts(request, services, {
          plan,
          wrong,
          inspections,
          folder: `${scratch}/${plan}`,
        });
        request.progress.stage('join');
        await deliver(await content());
        return outcome;
      } catch (error) {
        const surprise = surpriseIn(error);
        if (surprise) wrong.push(inspections.learn(surprise, wrong));
        if (!(surprise || hasCode(error, 'input_changed')) || plan === MOST_RESTARTS) throw error;
      }
    }
  });
}

async function writeParts(
  request: ExportRequest,
  services: RunServices,
  {
    plan: number,
    wrong,
    inspections,
    folder,
  }: { plan: number; wrong: Guess[]; inspections: Inspections; folder: string },
) {
  const { output, progress, signal, labelFrom, file } = request;
  const { catalog, roots, now } = services;
  const report: Report = { notices: [], problems: [] };
  const moment = { scheduledAt: iso(now()), window: null };
  const origin = { run: `union-${randomUUID()}`, job: 'union', sources: [] as string[] };
  const stage = stagesOf(request.union, {
    ...services,
    run: origin.run,
    plan: number,
    folder,
    origin,
    progress,
    signal,
    prepare: async () => void (await mkdir(folder, { recursive: true })),
  });

  progress.stage('plan');
  const union = await expandTables(request.union, catalog, roots, report, file);
  const found = await resolve(union, catalog, { moment, roots, labelFrom, writes: file ? [file] : [] }, report);
  const waiting = (reason: string | null) => progress.update({ reason });
  const sources = await withStableFiles(catalog.store, found, { allFiles: false, signal, waiting });
  const plan = await makePlan(
    { union, output, moment, sources, wrong },
    { ...services, inspections, stage, report, signal },
  );
  assertSound(report, plan);
  origin.sources = plan.sources.map((source) => source.name);
  // Splicing is only copying, so making parts side by side and then joining them would copy everything twice.
  const isPlain = plan.feeds.every(({ origin, filters }) => origin.kind === 'source' && filters.length === 0);
  const whole =
    !wrong.includes('splice') &&
    isPlain &&
    plan.sources.every(({ pieces }) =>
      pieces.every(({ file }) => formatOf(file).splicing && file.format.kind === output.format),
    );
  const joining = new Join(folder, OUTPUT_FORMATS[output.format].join, request.folder !== undefined);
  const executed = await execute(
    whole ? { ...plan, sizing: { ...plan.sizing, leastBytes: Infinity } } : plan,
    { union, to: { folder, whole }, written: (name) => joining.add(name) },
    stage,
    progress,
  ).finally(() => joining.finish().catch(() => {}));
  const counts = balance(plan, executed);
  await publishRejects(
    {
      id: origin.run,
      job: { ...union, name: origin.job },
      moment,
      signal,
      deadline: shifted(now(), '6h', 1),
      resumable: false,
      retries: 0,
    },
    services,
    0,
    { read: plan.sources.flatMap((source) => source.files), unread: [], results: executed.results },
  );
  const notices = [
    ...rejectsNotice(counts.sources, union.errorsInto),
    ...plan.findings.notices.map((notice) => notice.message),
    ...report.notices,
    ...inWords(executed.results.flatMap((result) => result.notices)),
  ];
  return {
    outcome: { ...NO_OUTCOME, ...counts, location: file ?? null, notices: bounded(notices) },
    content: async () => ({ file: await joining.finish() }),
  };
}
