import pLimit from 'p-limit';
import { isBeingDeleted } from '../../infra/catalog/newest-version.ts';
import { restore } from '../../infra/catalog/restore.ts';
import { readSettings } from '../../infra/settings.ts';
import { isSegment } from '../../jobs/definition/dataset-name.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { DdlEngine } from '../../jobs/records/reports.ts';
import { bytesInWords, quoted } from '../../jobs/wording.ts';
import { ddlOf } from '../../worker/ddl/ddl.ts';
import { describeDataset } from '../../worker/destinations/describe-dataset.ts';
import { localServices } from '../../worker/services.ts';
import { interruptSignal } from '../interrupt.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { facts, table, timeInWords } from '../terminal/table.ts';
import { servicesFor } from './dataset-services.ts';

const SURVEY_BYTES = 64 * 2 ** 20;

export async function list(within: string | undefined, flags: JsonFlag): Promise<void> {
  const prefix = within?.split('/').filter(Boolean) ?? [];
  if (!prefix.every(isSegment))
    throw new UnionyardError('usage', `${quoted(within ?? '')} is not a workspace or a workspace/collection.`);
  const { catalog } = localServices(readSettings());
  const datasets = await pLimit(8).map(await catalog.list(prefix), async (dataset) => {
    const hasVersion = dataset.kind === 'published' && !(await isBeingDeleted(catalog, dataset.name));
    const version = hasVersion ? await catalog.current(dataset.name) : undefined;
    return { ...dataset, version: version?.number ?? null, rows: version?.rows ?? null, job: version?.job ?? null };
  });
  const rows = datasets.map(({ name, kind, version, rows: amount, job }) => [name, kind, version, amount, job]);
  present(datasets, flags, () =>
    rows.length > 0
      ? table(['dataset', 'kind', 'version', 'rows', 'job'], rows)
      : `No datasets in ${catalog.layout.root}. "unionyard datasets import" adds one.`,
  );
}

export async function show(name: string, flags: JsonFlag): Promise<void> {
  const view = await describeDataset(name, servicesFor(name), {
    at: Date.now(),
    surveyBytes: SURVEY_BYTES,
    signal: interruptSignal(),
  });
  const head = facts([
    ['Dataset', name],
    ['Kind', view.kind],
    ['Location', view.location],
    ['Format', view.format],
    ['Files', `${view.files} (${bytesInWords(view.bytes)})`],
    ['Rows', view.rows],
    ['Version', view.version],
    ['Job', view.job],
  ]);
  const columns = view.columns.map((column) => [column.name, column.type]);
  present(view, flags, () => `${head}\n\n${table(['column', 'type'], columns)}`);
  for (const problem of view.problems) tell(problem, 'notice');
}

export async function ddl(name: string, flags: JsonFlag & { for: DdlEngine }): Promise<void> {
  const result = await ddlOf(servicesFor(name).catalog, name, flags.for);
  const script = result.statements.map((statement) => `${statement};`).join('\n');
  // An engine must get the names as they are, also those with characters that a terminal is spared.
  if (flags.json || process.stdout.isTTY) present(result, flags, () => script);
  else process.stdout.write(`${script}\n`);
  for (const notice of result.notices) tell(notice, 'notice');
}

export async function versions(name: string, flags: JsonFlag & { limit: number }): Promise<void> {
  const { catalog } = servicesFor(name);
  const all = await catalog.versions(name, flags.limit);
  if (all.length === 0 && (await catalog.looseFiles(name)).length === 0) throw await catalog.missing(name);
  const state = (at: number, kept: boolean) => {
    if (at === 0) return 'current';
    return kept ? 'kept' : 'no longer kept';
  };
  const rows = all.map((each, at) => [
    each.number,
    state(at, each.kept),
    timeInWords(each.createdAt),
    each.rows,
    each.job,
    each.restoredFrom ? `restored from ${each.restoredFrom}` : each.run,
  ]);
  present(all, flags, () =>
    all.length > 0
      ? table(['version', 'state', 'created', 'rows', 'job', 'run'], rows)
      : `${name} is a plain dataset, and has no versions.`,
  );
}

export async function restoreVersion(name: string, given: number | undefined, flags: JsonFlag): Promise<void> {
  const { catalog, now } = servicesFor(name);
  const restoredFrom = given ?? ((await catalog.current(name))?.number ?? 0) - 1;
  const version = await restore(catalog, name, restoredFrom, now());
  present(
    { name, version, restoredFrom },
    flags,
    () => `${name} holds version ${restoredFrom} again, as version ${version}.`,
  );
}
