import type { Catalog } from '../../infra/catalog/catalog.ts';
import { isPartName } from '../../infra/catalog/layout.ts';
import { relativeTo } from '../../infra/store/location.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Part } from '../../jobs/records/version.ts';
import { listed } from '../../jobs/wording.ts';
import type { Attempt } from '../attempts.ts';
import { withSourceNames } from '../sources/name-source.ts';
import { noticeFields } from '../stages/notices.ts';
import { receiptsOf } from '../stages/receipts.ts';
import { badFilesInRecord } from '../targets/bad-files.ts';
import { findLateData, type Lateness } from '../targets/late-data.ts';
import { modeOf } from '../targets/prepare.ts';
import type { Batching, Prepared } from '../targets/target.ts';
import { boundsTaken, checkLoads } from '../targets/window-rows.ts';

/** A planned run, with what a look at its target has shown. */
export interface Reviewed extends Prepared {
  /** The last version's parts that are still in the folder as they were written. */
  intact: Part[];
  /** For a run that has a window. */
  late: Lateness | undefined;
  /** Equal to the last version's if the run would only write that again. */
  fingerprint: string | undefined;
  notices: Diagnostic[];
}

/** Compares a run's input with what its dataset already holds. A window for which no file has come ends here. */
export async function reviewTarget(prepared: Prepared, attempt: Attempt): Promise<Reviewed> {
  const { catalog, report, runStage, progress } = attempt;
  const { moment, plan, sources } = prepared;
  const folder = await lookAtFolder(prepared, catalog);
  await checkLoads(prepared, runStage);
  const late = moment.window ? await findLateData(prepared, catalog, runStage) : undefined;
  const batching = late ? withWindowInputs(prepared, late) : prepared.batching;
  const absence = late && prepared.absence?.(late.ofOtherWindows);

  const found = [...(late?.notices ?? []), ...plan.findings.notices, ...folder.notices, ...report.notices];
  const notices = withSourceNames(found, plan.sources);
  if (absence) notices.push(absence.notice);
  progress.update({ ...noticeFields(notices), sources: receiptsOf(plan, []), badFiles: badFilesInRecord(sources) });
  if (absence?.isTotal) throw new UnionyardError('no_input', absence.notice);
  const fingerprint = modeOf(prepared.job).fingerprint?.(prepared);
  return { ...prepared, batching, intact: folder.intact, late, fingerprint, notices };
}

/** A window's batch records what it is made from, so that later runs can tell what has come late for it. */
function withWindowInputs(prepared: Prepared, { inputs }: Lateness): Batching {
  const { job, batching } = prepared;
  const window = { inputs, timezone: job.timezone, bounds: boundsTaken(prepared) };
  return { ...batching, added: batching.added.map((batch) => ({ ...batch, ...window })) };
}

async function lookAtFolder({ job, base }: Prepared, catalog: Catalog): Promise<Pick<Reviewed, 'intact' | 'notices'>> {
  if (!base) return { intact: [], notices: [] };
  const { dataset } = job.target;
  const folder = catalog.layout.dataset(dataset);
  const entries = await catalog.looseFiles(dataset);
  const sizes = new Map(entries.map(({ location, size }) => [relativeTo(folder, location), size]));
  const intact = base.parts.filter((part) => sizes.get(part.name) === part.bytes);
  const foreign = [...sizes.keys()].filter((name) => !isPartName(name));
  if (foreign.length === 0) return { intact, notices: [] };
  const words = `The folder of ${dataset} also holds ${listed(foreign)}, which no job wrote. It is left alone, but other tools may read it as part of the dataset.`;
  return { intact, notices: [diagnostic('foreign_files', words)] };
}
