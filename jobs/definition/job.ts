import { mention, say, setting, unset } from '../diagnostics.ts';
import { must, UnionyardError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import type { Checks } from './checks-schema.ts';
import { datasetNameOf } from './dataset-name.ts';
import { checkExpressions } from './expression-rules.ts';
import { InvalidJob, refuse } from './invalid-job.ts';
import {
  type CsvOutput,
  type Definition,
  definitionSchema,
  type Format,
  type OutputCompression,
} from './job-schema.ts';
import { checkKeys, type Keyed } from './key-rules.ts';
import { withSources } from './query.ts';
import { problemsOf } from './schema-issues.ts';
import { shortDigest } from './short-digest.ts';
import type { Source } from './source-schema.ts';
import { type Trigger, toTrigger } from './trigger.ts';

/** What to compute, apart from where it goes. */
export interface Union
  extends Pick<Source, keyof Keyed | 'match' | 'keep' | 'strict' | 'types' | 'defaults' | 'sourceColumn'> {
  sources: Source[];
  rename?: Source['rename'];
  add?: Source['add'];
  in?: string | undefined;
  fileColumn?: string | undefined;
  orderBy?: string[] | 'none' | undefined;
  errorsInto?: string | undefined;
  badFiles?: 'setAside' | undefined;
  checks?: Checks | undefined;
  timezone: string;
  parallelism: number;
  cores: number;
}

export interface Output {
  /** Only a single file can be JSON Lines. */
  format: Format | 'jsonl';
  /** How a dataset's folder tells other tools its parts. Without it, they are the files that lie there. */
  layout?: 'delta' | undefined;
  /** Of every part. Without it, CSV is plain, and Parquet has Snappy wherever its chunks are not copied. */
  compression?: OutputCompression | undefined;
  /** Text that a spreadsheet would take for a formula gets an apostrophe in front. Only a download asks for it. */
  escapesFormulas?: boolean | undefined;
  csv?: CsvOutput | undefined;
  /** The columns whose values name a part's folders, from the outermost. In a plan or a version they are spelt as in its `columns`. */
  partitionBy?: string[] | undefined;
}

export interface Target extends Output {
  /** The format is only the default, so an append keeps that of its dataset. */
  followsDataset: boolean;
  dataset: string;
  /** The name of the job, if it states one, as every job that keeps rows does. */
  job?: string | undefined;
  mode?: 'replace' | 'append' | 'merge' | undefined;
  keepVersions: number;
  keepRemoved?: string | undefined;
  changedFiles?: 'replace' | 'add' | undefined;
}

/** Whether a run adds to the target's rows, which are then part of its result. */
export const keepsRows = ({ mode }: Pick<Target, 'mode'>): boolean => mode === 'append' || mode === 'merge';

/** A definition with every default filled in. */
export interface Job extends Union {
  name: string;
  target: Target;
  /** A one-time job has none. */
  trigger?: Trigger | undefined;
  timeout: string;
  retries: number;
}

export const DEFAULTS = {
  timezone: 'UTC',
  parallelism: 30,
  cores: 10,
  keepVersions: 2,
  keepRemoved: '7d',
  timeout: '6h',
  retries: 3,
  stableFor: '5s',
} as const;

function depthOf(value: unknown, depth = 0): number {
  const nested = (value as { sources?: unknown } | null)?.sources;
  if (!Array.isArray(nested) || depth > LIMITS.nesting) return depth;
  return nested.reduce<number>((deepest, each) => Math.max(deepest, depthOf(each, depth + 1)), depth);
}

export function checkDefinition(value: unknown): Definition {
  if (depthOf(value) > LIMITS.nesting) {
    throw new UnionyardError('limit', `The job nests sources more than ${LIMITS.nesting} deep, which is the limit.`);
  }
  const result = definitionSchema.safeParse(value, { reportInput: true });
  if (!result.success) throw new InvalidJob(problemsOf(definitionSchema, result.error).slice(0, 20));
  if (allSources(result.data.sources ?? []).length > LIMITS.sources) {
    throw new UnionyardError(
      'limit',
      `The job has more than ${LIMITS.sources} sources, which is the limit. Use a folder or a glob.`,
    );
  }
  return result.data;
}

/** Every source, nested ones too, each before those that it holds. */
export function allSources(sources: readonly Source[]): Source[] {
  return sources.flatMap((source) => [source, ...allSources(source.sources ?? [])]);
}

export function mapSources(sources: readonly Source[], change: (source: Source) => Source): Source[] {
  return sources.map((source) =>
    change(source.sources ? { ...source, sources: mapSources(source.sources, change) } : source),
  );
}

export const usesPeriod = (union: Pick<Union, 'sources'>): boolean =>
  allSources(union.sources).some((source) => source.time?.last === 'period');

/** Whether its target is meant to hold every one of its windows. */
export const keepsWindows = (job: Job): boolean => usesPeriod(job) && keepsRows(job.target);

/** Its target, and the dataset for its bad rows if it has one. */
export const datasetsWrittenBy = ({ target, errorsInto }: Job): string[] => [target.dataset, errorsInto ?? []].flat();

export const delimiterOf = (stated: string): string => (stated.length > 1 ? '\t' : stated);

export function toUnion(definition: Definition): Union {
  const { name, target, schedule, expect, timeout, retries, query, dialect, csv, sources, ...rest } =
    withSources(definition);
  if (!sources) refuse('The job needs "sources", or a "query" with its "dialect".');
  if (rest.badFiles && !rest.errorsInto)
    refuse(
      say`${mention('badFiles', 'setAside')} needs ${setting('errorsInto')}, the dataset in which such files are recorded.`,
      'badFiles',
    );
  checkKeys({ ...rest, sources }, target?.mode === 'merge');
  checkExpressions(rest, []);
  return {
    ...rest,
    sources,
    timezone: definition.timezone ?? DEFAULTS.timezone,
    parallelism: definition.parallelism ?? DEFAULTS.parallelism,
    cores: definition.cores ?? DEFAULTS.cores,
  };
}

export const suitsFormat = (compression: OutputCompression, format: Output['format']): boolean =>
  (compression === 'gzip') === (format !== 'parquet');

/** The format of a dataset's parts. */
export const partFormatOf = ({ format }: Output): Format => must(format === 'jsonl' ? undefined : format);

/** An output's format as a job states it. */
export const formatName = ({ format, layout }: Output): string => layout ?? format;

export function toOutput(target: NonNullable<Definition['target']>): Output {
  const { format: stated = 'parquet', compression, csv } = target;
  const format = stated === 'delta' ? 'parquet' : stated;
  const layout = stated === 'delta' ? stated : undefined;
  if (target.keepRemoved && !layout)
    refuse(say`target.keepRemoved needs ${setting('target.format', 'delta')}.`, 'target', 'keepRemoved');
  if (csv && format !== 'csv') refuse(say`target.csv needs ${setting('target.format', 'csv')}.`, 'target', 'csv');
  if (compression && !suitsFormat(compression, format)) {
    const advice =
      format === 'csv' ? 'CSV takes only gzip.' : say`Use snappy or zstd, or add ${setting('target.format', 'csv')}.`;
    refuse(
      say`${mention('target.compression', compression)} does not go with ${stated}. ${advice}`,
      'target',
      'compression',
    );
  }
  return { format, layout, compression, csv: csv?.delimiter ? { ...csv, delimiter: delimiterOf(csv.delimiter) } : csv };
}

export function toJob(written: Definition): Job {
  const definition = withSources(written);
  const union = toUnion(definition);
  const { target: given, schedule } = definition;
  if (!given) refuse('The job needs a "target" with its workspace, collection and dataset.');
  const [workspace = '', collection = '', dataset = ''] = (['workspace', 'collection', 'dataset'] as const).map(
    (key) => given[key] ?? refuse(`target.${key} is missing.`, 'target'),
  );
  const target: Target = {
    ...toOutput(given),
    followsDataset: given.format === undefined,
    dataset: datasetNameOf({ workspace, collection, dataset }),
    job: definition.name,
    mode: given.mode,
    partitionBy: given.partitionBy,
    keepVersions: given.keepVersions ?? DEFAULTS.keepVersions,
    keepRemoved: given.keepRemoved,
    changedFiles: given.changedFiles,
  };
  if (definition.expect && !schedule)
    refuse(
      say`${unset('expect')} needs a ${mention('schedule')}: only a recurring job is watched between its runs.`,
      'expect',
    );
  if (!definition.name && (schedule || keepsRows(target))) {
    refuse(
      say`A job needs a ${setting('job.name')} to ${schedule ? 'keep a schedule' : String(target.mode)}: the name is how its earlier runs are known.`,
      schedule ? 'schedule' : 'target',
    );
  }
  return {
    ...union,
    // A merge keeps the latest rows by itself, and can then take its input file by file.
    ...(target.mode === 'merge' && union.operation === 'latest' && { operation: undefined }),
    name: definition.name ?? `${dataset}-${nameSuffix(target, union)}`,
    target,
    trigger: toTrigger(schedule),
    timeout: definition.timeout ?? DEFAULTS.timeout,
    retries: definition.retries ?? DEFAULTS.retries,
  };
}

/** Depends only on where the data comes from and goes, so that editing a filter does not make another job. */
function nameSuffix(target: Target, union: Union): string {
  const places = allSources(union.sources).map((source) => source.dataset ?? source.path ?? source.table ?? '');
  return shortDigest([target.dataset, places.filter(Boolean).sort()]);
}
