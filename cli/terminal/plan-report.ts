import { nameOf } from '../../infra/store/location.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { bytesInWords, count, listed } from '../../jobs/wording.ts';
import { headerTable } from './header-table.ts';
import { table } from './table.ts';

function presenceOf({ sources }: PlanReport['columns'][number], member: number): string {
  if (sources.length === 0) return 'added';
  return sources[member] ? 'yes' : 'no';
}

export function planInWords({ columns, members, sources, partitions, tree, stages, certain }: PlanReport): string {
  const mapping = table(
    ['column', 'type', ...members, 'default'],
    columns.map((column) => [
      column.name,
      column.kept ? column.type : `${column.type} (left out)`,
      ...members.map((_, at) => presenceOf(column, at)),
      column.default ?? '',
    ]),
  );
  const files = table(
    ['source', 'files', 'size', ''],
    sources.map(({ name, files: labels, bytes }) => [
      name,
      labels.length,
      bytesInWords(bytes),
      listed(labels.map(nameOf), 3),
    ]),
  );
  const guessed = certain
    ? ''
    : '\nCSV types rest on the first rows of each file. A run checks every value, and widens them if it must.';
  const steps = table(
    ['stage', 'tasks', ''],
    stages.map(({ name, tasks, does }) => [name, tasks, does]),
  );
  return [
    mapping,
    files,
    ...sources.flatMap((source) => headerTable(source) ?? []),
    ...(stages.length > 0 ? [tree.join('\n'), steps] : []),
    `${count(partitions, 'partition')}${guessed}`,
  ].join('\n\n');
}
