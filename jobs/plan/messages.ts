import type { Diagnostic, Fix } from '../diagnostics.ts';
import { diagnostic, mention, permit, say, setting, typed, unset } from '../diagnostics.ts';
import { type ColumnType, typeName } from '../types/column-type.ts';
import { count, listed, quoted, suggestion } from '../wording.ts';

/** The keys of a job that name columns. */
export type ColumnKey =
  | 'columns'
  | 'exclude'
  | 'key'
  | 'latestBy'
  | 'orderBy'
  | 'rename'
  | 'summarize'
  | 'target.partitionBy'
  | 'time'
  | 'types';

// What the passes hand to `Findings`. Why a column has its type is worded in typing/review.ts.

export function missingColumn(columns: readonly { name: string }[], name: string, owner: string): string {
  const names = columns.map((column) => column.name);
  return `${owner} has no column ${quoted(name)}.${suggestion(name, names)}`;
}

/** The source that owns a key. The job's own keys are said to be the result's. */
export const sourceOf = (owner: string): string | undefined =>
  owner.toLowerCase() === 'the result' ? undefined : owner;

/** A key whose column is gone is cleared of it, unless the key would then mean something else. */
export function fixForMissing(key: ColumnKey, column: string, owner: string): Fix | undefined {
  const source = sourceOf(owner);
  if (key === 'summarize') return undefined;
  if (key === 'time') return { ...setting('time.column'), source };
  if (key === 'key' || key === 'latestBy') return { ...setting(key), source };
  return { ...unset(key, column), source };
}

export const bothDayOrders = (source: string): Diagnostic =>
  diagnostic(
    'both_day_orders',
    `${source} has dates with the day first and dates with the month first. Each column of each file is read in the order that its own dates show.`,
  );

export const unreadable = (column: string, why: string): Diagnostic =>
  diagnostic(
    'unreadable_column',
    say`${why}. Leave it out with ${setting('exclude')}, or write the file with another type.`,
    { column },
  );

export const renamedTwice = (column: string, owner: string, from: string | undefined): Diagnostic =>
  diagnostic('renamed_twice', `rename: ${owner} would have two columns named ${quoted(column)}.`, {
    column,
    fix: { ...unset('rename', from), source: sourceOf(owner) },
  });

export function renamedTwiceInFile(column: string, file: string, names: string[]): Diagnostic {
  const renamed = names.find((name) => name !== column);
  return diagnostic(
    'renamed_twice',
    say`rename: ${file} has ${listed(names.map((name) => quoted(name)))}, so it would have two columns named ${quoted(column)}. Give one another name, or ${{ ...setting('exclude'), column: renamed }} it.`,
    { column, file, fix: unset('rename', renamed) },
  );
}

export const driftedName = (source: string, from: string, to: string): Diagnostic =>
  diagnostic(
    'drifted_name',
    say`Some files of ${source} have ${quoted(from)} and others ${quoted(to)}, but none has both. If they are one column, add ${{ kind: 'rename', source, from, to }}.`,
    { column: from },
  );

export const halfLeftOut = (source: string, dropped: string, kept: string): Diagnostic =>
  diagnostic(
    'half_left_out',
    `${quoted(dropped)} is left out of ${source}, while ${quoted(kept)}, which other files have in its place, stays. To take both or neither, name both.`,
    { source, column: dropped, fix: setting('exclude', kept) },
  );

export const earlierNotRenamed = (dataset: string, from: string, to: string): Diagnostic =>
  diagnostic(
    'earlier_not_renamed',
    say`The rows that ${dataset} holds keep ${quoted(from)}, because not all of its values belong in ${quoted(to)}: another source or job fills it too. Rename it there as well, or read the files again with ${permit('reload')}.`,
    { column: from },
  );

export const pathColumnTaken = (column: string, file: string): Diagnostic =>
  diagnostic('path_column_taken', `fromPath: ${file} already has a column ${quoted(column)}. Choose another name.`, {
    column,
    file,
    fix: setting('fromPath'),
  });

export const originTaken = (column: string, origin: 'source' | 'file'): Diagnostic =>
  diagnostic(
    'origin_column_taken',
    say`${origin}Column: there is already a column ${quoted(column)}. Choose another name, or ${setting('exclude')} it.`,
    { column, fix: setting(`${origin}Column`) },
  );

export const sharedNames = (names: string[]): Diagnostic =>
  diagnostic(
    'shared_source_names',
    say`Several sources are called ${listed(names.map((name) => quoted(name)))}, so the source column cannot tell them apart. Give each a ${setting('name')}, or add a ${setting('fileColumn')}.`,
  );

export const widerThanFirst = (source: string, width: number, first: string, firstWidth: number): Diagnostic =>
  diagnostic(
    'wider_than_first',
    say`${source} has ${count(width, 'column')}, but ${first} has only ${firstWidth} and, by position, gives the names. Put the widest source first, or choose ${setting('columns')}.`,
    { source },
  );

export function lookalikes(
  first: { name: string; source: string },
  other: { name: string; source: string },
): Diagnostic {
  const byCase = other.name.toLowerCase() === first.name.toLowerCase();
  const either = byCase ? say`set ${setting('match', 'nameIgnoreCase')} or ` : '';
  return diagnostic(
    'lookalike_columns',
    say`${quoted(first.name)} in ${first.source} and ${quoted(other.name)} in ${other.source} differ only in ${byCase ? 'letter case' : 'spelling'} and stay two columns. To make them one, ${either}${mention('rename')} one.`,
    { column: other.name, fix: { kind: 'rename', source: other.source, from: other.name, to: first.name } },
  );
}

export const onlyDefault = (column: string): Diagnostic =>
  diagnostic('only_default', `No source has ${column}, so every row gets its default.`, {
    column,
    fix: unset('defaults', column),
  });

export const unfitDefault = (column: string, text: string, type: ColumnType): Diagnostic =>
  diagnostic(
    'unfit_default',
    say`defaults: ${quoted(text)} is not a value of ${column}, which is ${typeName(type)}. Choose another default, or add ${typed(column, 'text')}.`,
    { column, value: text, fix: setting('defaults') },
  );

export const leftOut = (columns: string[]): Diagnostic =>
  diagnostic('columns_left_out', `Left out, because not every source has them: ${listed(columns, 20)}.`);

export const notComparable = (column: string, operation: string, lacking: string[]): Diagnostic =>
  diagnostic(
    'not_comparable',
    say`${operation} compares whole rows, but ${listed(lacking)} ${lacking.length > 1 ? 'have' : 'has'} no column ${column}. Set ${{ kind: 'keepCommon' }} to compare only shared columns, or give it a value in ${setting('defaults')}.`,
    { column },
  );

export const nothingInCommon = (sources: string[]): Diagnostic =>
  diagnostic('nothing_in_common', `${listed(sources)} have no column in common.`);

export const tooManyColumns = (columns: number, limit: number): Diagnostic =>
  diagnostic('too_many_columns', `The result would have ${columns} columns; the limit is ${limit}.`);

export const takenAsUtc = (column: string): Diagnostic =>
  diagnostic('taken_as_utc', `${column} is declared timestamptz, so its times that have no zone are taken as UTC.`, {
    column,
  });

export const notATime = (column: string, type: ColumnType, owner: string): Diagnostic =>
  diagnostic(
    'not_a_time',
    say`time: ${column} is ${typeName(type)} in ${owner}, so rows cannot be picked by it. Add ${typed(column, 'timestamp')} (or date, or timestamptz) if its values are times.`,
    { column },
  );

export const orderedAsText = (column: string): Diagnostic =>
  diagnostic('ordered_as_text', `Rows are ordered by ${column} as text.`, { column });

export const comparedAsText = (column: string, argument: string): Diagnostic =>
  diagnostic('compared_as_text', `${column} compares ${argument} as text, in which "9" comes after "100".`, { column });

export const keyAndValue = (column: string, owner: string): Diagnostic =>
  diagnostic('key_and_value', `summarize of ${owner}: ${quoted(column)} is both in "by" and in "values".`);

export const notAnAggregate = (text: string): string =>
  `${quoted(text)} must be one of count(), count(x), sum(x), min(x), max(x) and avg(x).`;

export const needsColumn = (aggregate: string): string => `${aggregate}() needs a column.`;
