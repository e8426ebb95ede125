import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import type { Version } from '../../jobs/records/version.ts';
import { type ColumnType, sameType, typeName } from '../../jobs/types/column-type.ts';
import { mergeTypes } from '../../jobs/types/merge-types.ts';
import { listed } from '../../jobs/wording.ts';
import type { Plan } from '../planning/plan.ts';

/** Whether a published column gets another name or type, which is worth a version even without new rows. */
export const changesColumns = (base: Version, { columns, published }: Plan): boolean =>
  renamesOf(published).length > 0 ||
  base.columns.some((was) => columns.some(({ name, type }) => name === was.name && !sameType(type, was.type)));

const renamesOf = (published: Plan['published']) =>
  [...published].flatMap(([to, { formerNames }]) =>
    formerNames.filter((from) => from !== to).map((from) => ({ from, to })),
  );

function fateOfValues(was: ColumnType, type: ColumnType): string {
  if (type.kind === 'text') return 'The earlier values are kept as text, in their standard spelling.';
  const widens = sameType(mergeTypes([was, type]) ?? was, type) || (was.kind === 'integer' && type.kind === 'decimal');
  return `The earlier values are ${widens ? 'widened' : 'converted'}.`;
}

export function schemaChanges(
  dataset: string,
  base: Version,
  { columns, published }: Plan,
  appending: boolean,
): Diagnostic[] {
  const earlier = published.size > 0 ? [...published.values()] : base.columns;
  const before = new Map(earlier.map(({ name, type }) => [name, type]));
  const added = columns.filter(({ name }) => !before.has(name)).map(({ name }) => name);
  const dropped = earlier.filter(({ name }) => !columns.some((column) => column.name === name)).map(({ name }) => name);
  const since = `Against version ${base.number} of ${dataset}`;
  const retyped = columns.flatMap(({ name, type }) => {
    const was = before.get(name);
    if (!was || sameType(was, type)) return [];
    const earlier = appending && was.kind !== 'null' ? ` ${fateOfValues(was, type)}` : '';
    return [
      diagnostic('column_retyped', `${since}, ${name} changes from ${typeName(was)} to ${typeName(type)}.${earlier}`, {
        column: name,
      }),
    ];
  });
  const renamed = renamesOf(published).map(({ from, to }) =>
    diagnostic('column_renamed', `${since}, ${from} is renamed to ${to}, in the earlier rows too.`, { column: to }),
  );
  const notices = [...renamed];
  if (added.length > 0)
    notices.push(
      diagnostic(
        'columns_added',
        `${since}, this run adds the column${added.length > 1 ? 's' : ''} ${listed(added, 20)}.`,
      ),
    );
  if (dropped.length > 0)
    notices.push(
      diagnostic(
        'columns_dropped',
        `${since}, this run drops the column${dropped.length > 1 ? 's' : ''} ${listed(dropped, 20)}.`,
      ),
    );
  return [...notices, ...retyped];
}
