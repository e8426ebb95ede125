import { nameOf } from '../../infra/store/location.ts';
import { byText, groupBy, unique } from '../../jobs/collections.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { count, listed } from '../../jobs/wording.ts';
import { table } from './table.ts';

const MOST_ROWS = 30;
const MOST_STRETCHES = 3;

const YEAR_LAST = /(\d\d)[-_.](\d\d)[-_.](\d{4})/;

/**
 * By name, 01-22-2021 comes before 03-22-2020.
 * The order of day and month is not known, so the one is taken in which the header changes least often.
 */
function inOrderOfTime(files: string[], headerOf: Map<string, unknown>): string[] {
  const byDate = ['$3$1$2', '$3$2$1'].map((yearFirst) =>
    files.toSorted((a, b) => byText(a.replace(YEAR_LAST, yearFirst), b.replace(YEAR_LAST, yearFirst))),
  );
  const changesIn = (order: string[]) =>
    order.filter((file, at) => headerOf.get(file) !== headerOf.get(order[at - 1] ?? file)).length;
  return byDate.reduce((best, order) => (changesIn(order) < changesIn(best) ? order : best), files);
}

/** Files that follow each other, as "first to last". */
function stretchesOf(files: string[], isAmong: (file: string) => boolean, shown: (file: string) => string): string[] {
  const stretches: string[] = [];
  let first: string | undefined;
  for (const [at, file] of files.entries()) {
    if (!isAmong(file)) continue;
    first ??= file;
    const next = files[at + 1];
    if (next !== undefined && isAmong(next)) continue;
    stretches.push(first === file ? shown(file) : `${shown(first)} to ${shown(file)}`);
    first = undefined;
  }
  return stretches;
}

/** Which of a source's files have which columns, unless all have the same. */
export function headerTable({ name, files: all, headers }: PlanReport['sources'][number]): string | undefined {
  if (headers.length < 2) return undefined;
  const headerOf = new Map(headers.flatMap((header) => header.files.map((file) => [file, header])));
  const files = inOrderOfTime(
    all.filter((file) => headerOf.has(file)),
    headerOf,
  );
  const shown = unique(files.map(nameOf)).length === files.length ? nameOf : (file: string) => file;
  const columnSets = new Map(headers.map((header) => [header, new Set(header.columns)]));
  const hasColumn = (header: (typeof headers)[number], column: string) => Boolean(columnSets.get(header)?.has(column));
  const columns = unique(headers.flatMap((header) => header.columns));
  const groups = groupBy(columns, (column) => headers.map((header) => Number(hasColumn(header, column))).join(''));

  const rows = [...groups.values()].slice(0, MOST_ROWS).map((group) => {
    const having = new Set(headers.flatMap((header) => (hasColumn(header, group[0]) ? header.files : [])));
    const stretches = stretchesOf(files, (file) => having.has(file), shown);
    return [listed(group, 6), having.size, having.size === files.length ? 'all' : listed(stretches, MOST_STRETCHES)];
  });
  const rest =
    groups.size > MOST_ROWS ? `\n${count(groups.size - MOST_ROWS, 'more group')} of columns are in --json.` : '';
  return `The files of ${name} have ${headers.length} different headers:\n${table(['columns', 'files', ''], rows)}${rest}`;
}
