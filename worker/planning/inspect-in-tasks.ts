import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { must } from '../../jobs/errors.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { RunStage } from '../stages/run-stage.ts';
import type { Inspections } from './inspections.ts';

const FILES_PER_TASK = 250;
/** The coordinator is done with fewer in about the time that a stage takes to start. */
const LEAST_FILES = 4 * FILES_PER_TASK;

/** A member of an archive is read from a copy on the coordinator's disk, and a part may not have to be opened at all. */
const suitsTask = (file: ResolvedFile) => !file.member && !file.published;

/** Where there are many new files, all workers inspect them, in a stage of its own. */
export async function inspectInTasks(
  sources: { files: ResolvedFile[]; csv: CsvOptions }[],
  { inspections, runStage }: { inspections: Inspections; runStage: RunStage },
): Promise<void> {
  const orders: { kind: 'inspect'; files: ResolvedFile[]; csv: CsvOptions }[] = [];
  let total = 0;
  for (const { files, csv } of sources) {
    if (files.length < FILES_PER_TASK) continue;
    const unknown = await inspections.unknown(files.filter(suitsTask), csv);
    for (let first = 0; first < unknown.length; first += FILES_PER_TASK)
      orders.push({ kind: 'inspect', files: unknown.slice(first, first + FILES_PER_TASK), csv });
    total += unknown.length;
  }
  if (total < LEAST_FILES) return;

  const work = orders.map((sink) => ({ streams: [], types: [], sink }));
  const results = await runStage('inspect', work);
  for (const [task, { files, csv }] of orders.entries()) {
    for (const [at, inspection] of must(results[task]?.inspections).entries())
      if (inspection) inspections.add(must(files[at]), csv, inspection);
  }
}
