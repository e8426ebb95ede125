import type { Reading } from '../../cells/reading.ts';
import { groupBy } from '../../collections.ts';
import { must } from '../../errors.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { isNumeric, sameType } from '../../types/column-type.ts';
import { mergeTypes } from '../../types/merge-types.ts';
import type { Append, ColumnId, Derivation } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { TypedColumn, TypedNode, TypedScan, TypedUnion } from '../typed-nodes.ts';
import type { TypeContext } from './columns.ts';
import { observedColumn, typeScan } from './columns.ts';
import { deltaTypeFor } from './delta-columns.ts';
import { readingOfEarlierText } from './habits.ts';
import { typeProject } from './project.ts';
import { mergeColumns } from './union.ts';

/** The rows that the target holds. Their types give way to new values only by widening. */
export function typePublished({ members: [earlier] }: Append): TypedScan {
  const { node } = must(earlier);
  const below = node.kind === 'project' ? node.input : node;
  const scan = must(below.kind === 'scan' ? below : undefined);
  const columns = scan.columns.map((column) => ({
    ...column,
    observations: column.observations.map((observation) => ({ ...observation, published: true })),
  }));
  return typeScan({ ...scan, columns });
}

/** Casts the earlier rows to the types that the job declares for the new ones, and types the union of both. */
export function typeAppend(node: Append, earlier: TypedScan, added: TypedNode, context: TypeContext): TypedUnion {
  const addedColumns = added.columns.map(withoutPublished);
  const byName = groupBy(addedColumns, ({ name }) => name);
  const derivations: Derivation[] = [];
  const readings: Record<ColumnId, Reading> = {};
  for (const column of earlier.columns) {
    const asked = typeAskedFor(column, byName.get(column.name)?.[0]);
    const type = asked ?? (context.layout === 'delta' ? deltaTypeFor(column, context.findings) : undefined);
    if (!type) continue;
    derivations.push({ kind: 'cast', id: column.id, type });
    if (column.type.kind === 'text')
      readings[column.id] = readingOfEarlierText(node.spellings, node.verbatim.includes(column.name));
  }
  const { columns, unknown } = earlier;
  const scan: TypedScan = frozen({ ...earlier, published: Object.freeze({ readings: Object.freeze(readings) }) });
  const cast = typeProject(
    { kind: 'project', owner: 'the earlier rows', columns, unknown, derivations },
    scan,
    context,
  );
  const renamed = must(node.members[0]).node;
  const joined = renamed.kind === 'project' ? typeProject(renamed, cast, context) : cast;
  return frozen({
    kind: 'append',
    members: [joined, added].map((typed, at) => ({ name: must(node.members[at]).name, node: typed })),
    matches: node.matches,
    columns: mergeColumns(node.matches, [joined.columns, addedColumns]),
    unknown: node.unknown,
  });
}

/** A column of the new rows by its own observations alone, now that it meets the earlier rows themselves. */
function withoutPublished(column: TypedColumn): TypedColumn {
  const own = column.observations.filter(({ published }) => !published);
  return own.length === column.observations.length ? column : observedColumn(column, own, column.declaredFor);
}

/** The type that the job's `types` ask a published column to change to, if any. */
function typeAskedFor({ type: from }: TypedColumn, added: TypedColumn | undefined): ColumnType | undefined {
  if (!added?.declaredFor) return undefined;
  const to = added.type;
  if (from.kind === 'null' || sameType(from, to)) return undefined;
  // What one source declares does not narrow the rows of the others.
  const widens = (isNumeric(from) && isNumeric(to)) || mergeTypes([from, to]) !== undefined;
  return added.declaredFor === 'some' && widens ? undefined : to;
}
