import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { placeForImport } from '../../infra/catalog/import-file.ts';
import { isBeingDeleted } from '../../infra/catalog/newest-version.ts';
import { restore } from '../../infra/catalog/restore.ts';
import { readSettings } from '../../infra/settings.ts';
import { absolute, relativeTo } from '../../infra/store/location.ts';
import { groupBy } from '../../jobs/collections.ts';
import { datasetNameSchema, isSegment } from '../../jobs/definition/dataset-name.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { DdlEngine } from '../../jobs/records/reports.ts';
import { bytesInWords, count, listed, quoted, withCommas } from '../../jobs/wording.ts';
import { ddlOf } from '../../worker/ddl/ddl.ts';
import { describeDataset } from '../../worker/destinations/describe-dataset.ts';
import { localServices } from '../../worker/services.ts';
import { findFiles } from '../../worker/sources/find-files.ts';
import { TableFolders } from '../../worker/sources/table-folders.ts';
import { interruptSignal } from '../interrupt.ts';
import { withSavedPipes } from '../pipes.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { facts, table, timeInWords } from '../terminal/table.ts';

const SURVEY_BYTES = 64 * 2 ** 20;

/** The services for a command on one dataset, whose name is checked first. */
export function servicesFor(name: string) {
  const [issue] = datasetNameSchema.safeParse(name).error?.issues ?? [];
  if (issue) throw new UnionyardError('usage', `The dataset's name, ${quoted(name)}, ${issue.message}.`);
  return localServices(readSettings());
}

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

type ImportFlags = JsonFlag & { overwrite?: boolean; as?: string };

export async function importFiles(name: string, inputs: string[], flags: ImportFlags): Promise<void> {
  const { catalog, scratch } = servicesFor(name);
  // Before any pipe is read, which can be done only once.
  if (flags.as !== undefined) await placeForImport(catalog, name, flags.as, flags.overwrite ?? false);
  await withSavedPipes(inputs, scratch, async (pipes) => {
    for (const { location, label } of pipes.values()) {
      if ((await catalog.store.stat(location))?.size === 0)
        throw new UnionyardError('bad_data', `Nothing came from ${label}, so nothing is imported.`);
    }
    const paths = inputs.map((input) => pipes.get(input)?.location ?? input);
    await copyFiles(catalog, name, paths, flags);
  });
}

/** Files are copied as they are, archives too, and keep their folders below the one that was named. */
async function copyFiles(catalog: Catalog, name: string, paths: string[], flags: ImportFlags): Promise<void> {
  const tables = new TableFolders(catalog.store);
  const found = await pLimit(8).map(paths, async (path) => {
    const { base, files, notices } = await findFiles(catalog, absolute(path), async () => {}, tables);
    if (files.length === 0) throw new UnionyardError('not_found', `${path} matches no files.`);
    const table = files.find((file) => file.table)?.table;
    if (table)
      throw new UnionyardError(
        'refused',
        `${table.folder} is a Delta table, whose files make no sense without its log. Name it as the source of a job instead.`,
      );
    for (const { message } of notices) tell(message, 'notice');
    return files.map((file) => ({ file, path: flags.as ?? relativeTo(base, file.location) }));
  });
  const files = found.flat();
  if (flags.as !== undefined && files.length > 1)
    throw new UnionyardError('usage', `--as names one file, and there are ${withCommas(files.length)}.`);
  const twins = [...groupBy(files, (each) => each.path).values()].find((group) => group.length > 1);
  if (twins)
    throw new UnionyardError(
      'refused',
      `${listed(twins.map(({ file }) => file.location))} would have the same name in the dataset. Import the folder above them instead.`,
    );
  // Every file is checked before the first is copied.
  const places = await pLimit(8).map(files, ({ path }) =>
    placeForImport(catalog, name, path, flags.overwrite ?? false),
  );
  const signal = interruptSignal();
  await pLimit(4).map(files, ({ file }, at) =>
    catalog.store.write(places[at] ?? '', catalog.store.read(file, undefined, signal)),
  );
  present(
    { name, files: files.map(({ path }) => path) },
    flags,
    () => `Imported ${count(files.length, 'file')} into ${name}.`,
  );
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
