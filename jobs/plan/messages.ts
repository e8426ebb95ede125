import type { Finding } from '../records/reports.ts';
import { type ColumnType, typeName } from '../types/column-type.ts';
import { count, jobLine, listed, quoted, suggestion } from '../wording.ts';

/** What the passes hand to `Findings`. Why a column has its type is worded there. */
type Message = [text: string, about?: Omit<Finding, 'message'>];

export function missingColumn(columns: readonly { name: string }[], name: string, owner: string): string {
  const names = columns.map((column) => column.name);
  return `${owner} has no column ${quoted(name)}.${suggestion(name, names)}`;
}

export const bothDayOrders = (source: string): Message => [
  `${source} has dates with the day first and dates with the month first. Each column of each file is read in the order that its own dates show.`,
];

export const unreadable = (column: string, why: string): Message => [
  `${why}. Leave it out with "exclude", or write the file with another type.`,
  { column },
];

export const renamedTwice = (column: string, owner: string): Message => [
  `rename: ${owner} would have two columns named ${quoted(column)}.`,
  { column },
];

export const originTaken = (column: string, origin: 'source' | 'file'): Message => [
  `${origin}Column: there is already a column ${quoted(column)}. Choose another name, or "exclude" it.`,
  { column },
];

export const sharedNames = (names: string[]): Message => [
  `Several sources are called ${listed(names.map((name) => quoted(name)))}, so the source column cannot tell them apart. Give each a "name", or add a "fileColumn".`,
];

export const widerThanFirst = (source: string, width: number, first: string, firstWidth: number): Message => [
  `${source} has ${count(width, 'column')}, but ${first} has only ${firstWidth} and, by position, gives the names. Put the widest source first, or choose "columns".`,
];

export function lookalikes(first: { name: string; source: string }, other: { name: string; source: string }): Message {
  const byCase = other.name.toLowerCase() === first.name.toLowerCase();
  return [
    `${quoted(first.name)} in ${first.source} and ${quoted(other.name)} in ${other.source} differ only in ${byCase ? 'letter case' : 'spelling'} and stay two columns. ` +
      `To make them one, ${byCase ? 'set "match: nameIgnoreCase" or ' : ''}"rename" one.`,
    { column: other.name, fix: { kind: 'rename', source: other.source, from: other.name, to: first.name } },
  ];
}

export const onlyDefault = (column: string): Message => [
  `No source has ${column}, so every row gets its default.`,
  { column },
];

export const unfitDefault = (column: string, text: string, type: ColumnType): Message => [
  `defaults: ${quoted(text)} is not a value of ${column}, which is ${typeName(type)}. Choose another default, or add "${jobLine('types', column, 'text')}".`,
  { column, fix: { kind: 'type', column, type: 'text' } },
];

export const leftOut = (columns: string[]): Message => [
  `Left out, because not every source has them: ${listed(columns, 20)}.`,
];

export const notComparable = (column: string, operation: string, lacking: string[]): Message => [
  `${operation} compares whole rows, but ${listed(lacking)} ${lacking.length > 1 ? 'have' : 'has'} no column ${column}. Set "keep: common" to compare only shared columns, or give it a value in "defaults".`,
  { column, fix: { kind: 'keepCommon' } },
];

export const nothingInCommon = (sources: string[]): Message => [`${listed(sources)} have no column in common.`];

export const tooManyColumns = (columns: number, limit: number): Message => [
  `The result would have ${columns} columns; the limit is ${limit}.`,
];

export const takenAsUtc = (column: string): Message => [
  `${column} is declared timestamptz, so its times that have no zone are taken as UTC.`,
  { column },
];

export const notATime = (column: string, type: ColumnType, owner: string): Message => [
  `time: ${column} is ${typeName(type)} in ${owner}, so rows cannot be picked by it. Add "${jobLine('types', column, 'timestamp')}" (or date, or timestamptz) if its values are times.`,
  { column },
];

export const orderedAsText = (column: string): Message => [`Rows are ordered by ${column} as text.`, { column }];

export const comparedAsText = (column: string, argument: string): Message => [
  `${column} compares ${argument} as text, in which "9" comes after "100".`,
  { column },
];

export const keyAndValue = (column: string, owner: string): Message => [
  `summarize of ${owner}: ${quoted(column)} is both in "by" and in "values".`,
];

export const notAnAggregate = (text: string): string =>
  `${quoted(text)} must be one of count(), count(x), sum(x), min(x), max(x) and avg(x).`;

export const needsColumn = (aggregate: string): string => `${aggregate}() needs a column.`;
