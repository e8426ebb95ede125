import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { readSettings } from '../../infra/settings.ts';
import { chunksOf } from '../../infra/store/local-file.ts';
import { absolute, isRemote, isSpeltAsPath } from '../../infra/store/location.ts';
import type { Content, Store } from '../../infra/store/store.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import { checkRules, checkSources } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { withSources } from '../../jobs/definition/query.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { messagesOf } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { durationInWords } from '../../jobs/wording.ts';
import { exportRows } from '../../worker/destinations/file.ts';
import { localServices } from '../../worker/services.ts';
import { Progress } from '../../worker/stages/progress.ts';
import { interruptSignal } from '../interrupt.ts';
import { withSavedPipes } from '../pipes.ts';
import type { OutputFlags, QueryFlags, ReadingFlags, UnionFlags } from '../program/row-commands.ts';
import { print, printable, printJson, tell } from '../terminal/output.ts';
import { progressBar } from '../terminal/progress-bar.ts';
import type { FlagNames } from './flag-advice.ts';
import { inFlagsOf, READING_FLAGS, UNION_FLAGS } from './flag-advice.ts';
import { fromFlags } from './flag-problems.ts';
import { formOf, outputOf } from './output-flags.ts';
import { commonKeysOf, csvOf, definitionOf } from './union-flags.ts';

const isDirectory = async (path: string) => (await stat(path).catch(() => undefined))?.isDirectory();

export async function union(inputs: string[], flags: UnionFlags): Promise<void> {
  const definition = fromFlags(definitionOf(inputs, flags), (given) => {
    const { sources, timezone } = toUnion(given);
    checkSources(sources.slice(0, 1), timezone, ['sources']);
    checkRules(given);
  });
  const { catalog, scratch } = localServices(readSettings());
  // Before any pipe is read, which can be done only once.
  await checkOutput(catalog.store, flags);
  await withSavedPipes(inputs, scratch, (pipes) => {
    const sources = definition.sources?.map((source, at) => {
      const pipe = pipes.get(must(inputs[at]));
      return pipe ? { ...source, path: pipe.location, stableFor: '0s' } : source;
    });
    const labels = new Map([...pipes.values()].map(({ location, label }) => [location, label]));
    return writeRows({ ...definition, sources }, flags, UNION_FLAGS, labels);
  });
}

export async function query(given: string, flags: QueryFlags): Promise<void> {
  const isFolder = isSpeltAsPath(flags.in) || (await isDirectory(flags.in));
  const definition = withSources(
    fromFlags({
      query: given === '-' ? await text(process.stdin) : given,
      dialect: flags.dialect,
      in: isFolder ? absolute(flags.in) : flags.in,
      csv: csvOf(flags),
      ...commonKeysOf(flags),
    }),
  );
  if (flags.definition)
    return print((await import('../../jobs/definition/job-file.ts')).writeJobFile(definition).trimEnd());
  const { dataset } = definition.target ?? {};
  if (dataset)
    tell(
      `The query names ${dataset} as its target, which a job would publish. Here the rows go to ${flags.output ?? 'standard output'}.`,
      'notice',
    );
  await writeRows(definition, flags, READING_FLAGS);
}

export async function exportDataset(dataset: string, flags: ReadingFlags): Promise<void> {
  await writeRows(
    fromFlags({ sources: [{ dataset, csv: csvOf(flags) }], orderBy: 'none', ...commonKeysOf(flags) }),
    flags,
    READING_FLAGS,
  );
}

async function toStandardOutput(content: Content): Promise<void> {
  async function* readable(bytes: AsyncIterable<Uint8Array>) {
    const decoder = new TextDecoder();
    for await (const chunk of bytes) yield printable(decoder.decode(chunk, { stream: true }).replaceAll('\r\n', '\n'));
  }
  const bytes = chunksOf(content);
  await pipeline(process.stdout.isTTY ? readable(bytes) : bytes, process.stdout, {
    end: false,
    signal: interruptSignal(),
  });
}

async function checkOutput(store: Store, { output, overwrite }: OutputFlags): Promise<void> {
  if (output === undefined) return;
  const file = absolute(output);
  if (!isRemote(file) && !(await isDirectory(dirname(file))))
    throw new UnionyardError('not_found', `There is no folder ${dirname(file)} to write to.`);
  if (!overwrite && (await store.stat(file)))
    throw new UnionyardError('refused', `${output} exists. Add --overwrite to replace it.`);
}

/** Writes the rows of a definition to the file that the flags name, or to standard output. */
async function writeRows(
  definition: Definition,
  flags: OutputFlags,
  flagNames: FlagNames,
  labels?: Map<string, string>,
): Promise<void> {
  const services = localServices(readSettings());
  const { store } = services.catalog;
  const file = flags.output === undefined ? undefined : absolute(flags.output);
  const folder = file === undefined || isRemote(file) ? undefined : dirname(file);
  await checkOutput(store, flags);

  const bar = progressBar();
  const signal = interruptSignal();
  const request = {
    union: toUnion(definition),
    output: outputOf(definition, flags),
    form: formOf(flags),
    file,
    folder,
    labelFrom: process.cwd(),
    labels,
    signal,
    progress: new Progress(services.now, bar.show),
  };
  const inFlags = (found: Diagnostic) => inFlagsOf(flagNames, found);
  const outcome = await exportRows(request, services, async (content) => {
    bar.close();
    await checkOutput(store, flags);
    await (file ? store.write(file, content, { signal }) : toStandardOutput(content));
  })
    .catch((error) => {
      if (!(error instanceof UnionyardError)) throw error;
      throw new UnionyardError(error.code, error.diagnostics.map(inFlags), { cause: error.cause ?? error });
    })
    .finally(bar.close);

  const diagnostics = outcome.diagnostics?.map(inFlags) ?? [];
  const notices = messagesOf(diagnostics);
  for (const notice of notices) tell(notice, 'notice');
  if (flags.json) return printJson({ status: 'succeeded', ...outcome, notices, diagnostics, error: null });
  if (!file && !process.stderr.isTTY) return;
  const { outcomeLine, outcomeTables } = await import('../terminal/run-report.ts');
  tell(
    `${outcomeTables(outcome)}\n${outcomeLine({ ...outcome, location: flags.output ?? null }, durationInWords(performance.now()))}`,
  );
}
