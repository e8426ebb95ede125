import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { divergenceNotices } from '../../infra/catalog/delta-checks.ts';
import { absolute, isRemote, isWithin, relativeTo } from '../../infra/store/location.ts';
import { sum, unique } from '../../jobs/collections.ts';
import type { Union } from '../../jobs/definition/job.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';
import { leavesOf, nameSources } from '../../jobs/plan/source-names.ts';
import { spanEndsIn, spanOverlaps } from '../../jobs/time/dated-paths.ts';
import { periodBounds } from '../../jobs/time/periods.ts';
import { type Moment, rangeOf } from '../../jobs/time/time-range.ts';
import { count } from '../../jobs/wording.ts';
import { findWithMembers } from './archives/find-members.ts';
import { storedFileOf } from './archives/member.ts';
import { DatasetVersions } from './dataset-versions.ts';
import { advisingFiles } from './file-roles.ts';
import { findFiles } from './find-files.ts';
import { withPathValues } from './path-values.ts';
import { refusePipe } from './pipe-paths.ts';
import { reachOf } from './reach.ts';
import { type Found, type ResolvedFile, whereNow } from './resolved-file.ts';
import { TableFolders } from './table-folders.ts';

/** A file that cannot be read, and is set aside. */
export interface BadFile {
  file: ResolvedFile;
  source: string;
  fault: Diagnostic;
  /** A digest of how it was to be read. */
  reading: string;
  /** The errors dataset has no record of it yet. */
  isNew: boolean;
  /** The run that set it aside, unless it is new. */
  recordedBy?: string | undefined;
}

export interface ResolvedSource {
  definition: Source;
  name: string;
  /** The folder that its path names, or the one above its first wildcard. */
  base?: string | undefined;
  /** The files to read, and those that the source has but this run does not take. */
  files: ResolvedFile[];
  others: ResolvedFile[];
  /** Those that it would have read. */
  badFiles?: BadFile[] | undefined;
}

export interface ResolveOptions {
  moment: Moment;
  roots?: string[] | undefined;
  /** Files are called by their path from here, when they lie within. */
  labelFrom?: string | undefined;
  /** By location, for files that only stand in for what the user named. */
  labels?: Map<string, string> | undefined;
  /** What the job writes, which is therefore never input: datasets, or one file. */
  writes?: string[] | undefined;
  /** A drop folder may have been emptied, once files have been appended from it. */
  mayBeEmpty?: boolean | undefined;
  /** Files that fit this pattern say that a delivery is whole, and are no data. */
  marker?: string | undefined;
}

/** Gathers what goes wrong, so that all of it can be said at once. */
export interface Report {
  notices: Diagnostic[];
  problems: UnionyardError[];
}

export async function reporting<T>(report: Report, fallback: T, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UnionyardError) || !['not_found', 'bad_data', 'refused'].includes(error.code)) throw error;
    report.problems.push(error);
    return fallback;
  }
}

function labelIn({ labels, labelFrom = '\0' }: ResolveOptions, location: string): string {
  const [standIn, label] = [...(labels ?? [])].find(([each]) => isWithin(location, each)) ?? [];
  return standIn === undefined ? relativeTo(labelFrom, location) : label + location.slice(standIn.length);
}

/** Turns each source into its files, pinned as they are now. */
export async function resolve(
  union: Union,
  catalog: Catalog,
  options: ResolveOptions,
  report: Report,
): Promise<ResolvedSource[]> {
  const names = nameSources(union.sources);
  const guard = await reachOf(catalog, options.roots);
  const tables = new TableFolders(catalog.store);
  const versions = new DatasetVersions(catalog, leavesOf(union.sources));
  const written = await Promise.all((options.writes ?? []).map((location) => catalog.store.realLocation(location)));

  const bases = new Map<Source, string>();

  const filesOf = async (source: Source, name: string): Promise<ResolvedFile[]> => {
    const place = source.dataset ? catalog.layout.dataset(source.dataset) : must(source.path);
    const path = source.files === undefined ? place : `${place}/${source.files}`;
    if (!isRemote(path) && !path.startsWith('/'))
      throw new UnionyardError(
        'invalid_job',
        `The path ${path} must be absolute here: there is no job file for it to be relative to.`,
      );
    if (source.path !== undefined) await refusePipe(path, guard, options.roots !== undefined);
    const labelOf = (location: string) =>
      source.dataset ? relativeTo(catalog.layout.root, location) : labelIn(options, location);
    const find = (within: string) => findFiles(catalog, within, guard, tables, options.marker);
    const search = { store: catalog.store, find, guard, labelOf };
    const refuse = (error: unknown) => Promise.reject(source.dataset ? advisingFiles(error, name) : error);
    const finding =
      (await versions.find(source, guard)) ?? (await findWithMembers(absolute(path), search).catch(refuse));
    const { files: all, notices } = finding;
    // Folders give their values however `files` spells them.
    const base = source.files === undefined ? finding.base : absolute(place);
    bases.set(source, base);
    report.notices.push(...notices);
    const deltas = all.flatMap(({ published }) => (published?.version.output.layout ? [published.dataset] : []));
    for (const dataset of unique(deltas)) report.notices.push(...(await divergenceNotices(catalog, dataset)));
    if (options.roots) await pLimit(32).map(all, (file) => guard(storedFileOf(file).location));
    const realBase = await catalog.store.realLocation(base);
    const isOutput = (file: Found) =>
      written.some((output) => isWithin(realBase + file.location.slice(base.length), output));
    const own = all.find((file) => file.published && isOutput(file));
    if (own)
      throw new UnionyardError(
        'refused',
        `${name} leads into ${own.published?.dataset}, which this job writes. A job cannot read its own target; narrow the path.`,
      );
    const files = all.filter((file) => !isOutput(file));
    if (files.length === 0 && all.length > 0)
      throw new UnionyardError('refused', `${labelOf(path)} is both an input and the output. Write to another file.`);
    if (files.length < all.length) {
      const file = labelOf(must(all.find(isOutput)).location);
      report.notices.push(diagnostic('output_not_read', `${file} is the output, so it is not read.`, { file }));
    }
    if (files.length === 0 && !source.optional && !options.mayBeEmpty) {
      throw source.dataset && source.files === undefined
        ? await catalog.missing(source.dataset, name)
        : new UnionyardError(
            'not_found',
            diagnostic(
              'no_files',
              say`${labelOf(path)} matches no files. Check ${source.files === undefined ? 'the path' : setting('files')}, or mark the source ${setting('optional', true)}.`,
              { source: name },
            ),
          );
    }
    if (files.length === 0 && source.optional)
      report.notices.push(
        diagnostic(
          'optional_source_empty',
          `${name} has no files (${source.dataset ?? labelOf(path)}); it is optional.`,
        ),
      );
    const named = files.map((file) => ({ ...file, label: labelOf(file.location), sheet: source.sheet }));
    const labelled = withPathValues(named, source, base, union.timezone);
    // The parts that only an earlier version has lie in the history.
    return source.version === undefined ? labelled : pLimit(32).map(labelled, (file) => whereNow(catalog.store, file));
  };

  const sources = await pLimit(8).map(leavesOf(union.sources), async (definition): Promise<ResolvedSource> => {
    const name = must(names.get(definition));
    const all = definition.rows ? [] : await reporting(report, [], () => filesOf(definition, name));
    const { time, minFiles = 0 } = definition;
    const isPeriod = time?.last === 'period';
    const range = isPeriod
      ? periodBounds(options.moment, union.timezone, name, 'path')
      : time && rangeOf(time, options.moment, union.timezone);
    const isPicked = ({ span }: ResolvedFile) => !span || !range || (isPeriod ? spanEndsIn : spanOverlaps)(span, range);
    const files = all.filter(isPicked);
    if (files.length < minFiles && (all.length > 0 || (options.mayBeEmpty && !definition.optional))) {
      report.problems.push(
        new UnionyardError(
          'bad_data',
          diagnostic(
            'too_few_files',
            say`${name} has ${count(files.length, 'file')}${range ? ' for this time' : ''}, and ${setting('minFiles')} asks for ${minFiles}.`,
            { source: name },
          ),
        ),
      );
    }
    return { definition, name, base: bases.get(definition), files, others: all.filter((file) => !isPicked(file)) };
  });
  const found = sum(sources, (source) => source.files.length + source.others.length);
  if (found > LIMITS.files)
    throw new UnionyardError('limit', `The job has more than ${LIMITS.files} files, which is the limit.`);
  if (
    found === 0 &&
    report.problems.length === 0 &&
    !options.mayBeEmpty &&
    !sources.some(({ definition }) => definition.rows)
  ) {
    report.problems.push(
      new UnionyardError('bad_data', 'No source has any file, so there is nothing to union. Check the paths.'),
    );
  }
  return sources;
}
