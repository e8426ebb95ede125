import { diagnostic, type Fix, say, setting, typed, unset } from '../../diagnostics.ts';
import { must } from '../../errors.ts';
import { type ColumnType, isNumeric, isZoned, NULL, sameType, typeName } from '../../types/column-type.ts';
import { listed } from '../../wording.ts';
import type { Findings } from '../findings.ts';
import type { SourceInput } from '../inputs.ts';
import type { ColumnId, Member, ScanColumn, Schema } from '../nodes.ts';
import type { TypedColumn, TypedNode } from '../typed-nodes.ts';
import type { Observation } from './observations.ts';
import { resolveWithPublished } from './published-type.ts';

/** A column whose type is `NULL` is compared by its name and place alone. */
interface Column {
  name: string;
  type: ColumnType;
  inferred: boolean;
}

/** A source, a file or a dataset. */
export interface Table {
  name: string;
  columns: Column[];
}

const isBlank = (observation: Observation) =>
  observation.kind === 'cells'
    ? observation.profile.typed + observation.profile.untyped === 0
    : observation.kind === 'declared' && observation.empty;

function columnOf(name: string, observations: readonly Observation[]): Column {
  // Cells without a value show no type, while Parquet states one even then.
  const telling = observations.filter(
    (observation) => !observation.published && !(observation.kind === 'cells' && isBlank(observation)),
  );
  const { type, inferred } = resolveWithPublished(telling);
  return { name, type, inferred: inferred && !telling.some(isBlank) };
}

export function checkStrictMembers(members: readonly Member<Schema<TypedColumn>>[], findings: Findings): void {
  const tables = members
    .filter(({ node }) => !node.unknown)
    .map(({ name, node }) => ({ name, columns: node.columns.map((each) => columnOf(each.name, each.observations)) }));
  // A type that one source states is what the others must have.
  compare(tables, findings, (a, b) => (a.inferred && b.inferred ? areAlike(a, b) : sameType(a.type, b.type)));
}

/** Compares a source's files with each other and with those appended earlier, in the columns that the job reads. */
export function checkStrictFiles(
  chosen: readonly ScanColumn[],
  { files, memory }: SourceInput,
  stated: { order: boolean; types: ReadonlySet<ColumnId> },
  findings: Findings,
): void {
  const found = new Map(files.map((file) => [file.label, { file, columns: [] as (Column & { at: number })[] }]));
  for (const column of chosen) {
    for (const observation of column.observations) {
      const { file, columns } = must(found.get(observation.file));
      // The columns of `key=value` folders come last.
      const at = observation.at ?? file.columns.length;
      // Names that a `rename` joins are no difference.
      const name = column.aliases ? column.name : (file.columns[at]?.name ?? column.name);
      columns.push({ ...columnOf(name, stated.types.has(column.id) ? [] : [observation]), at });
    }
  }
  const tables: Table[] = [...found.values()]
    .filter(({ file }) => file.columns.length > 0)
    .map(({ file, columns }) => ({
      name: file.label,
      columns: stated.order ? columns : columns.toSorted((a, b) => a.at - b.at),
    }));
  if (memory) {
    const remembered = chosen.filter(({ name }) => memory.columns.includes(name));
    tables.unshift({ name: 'what was appended earlier', columns: remembered.map(({ name }) => columnOf(name, [])) });
  }
  compare(tables, findings);
}

/** Compares the result with what its target holds. A type that the job declares is a change that was asked for. */
export function checkStrictTarget(result: TypedNode, files: string[], target: Table, findings: Findings): void {
  if (result.unknown) return;
  const columns = result.columns.map(({ name, observations, declaredFor }) =>
    declaredFor ? { name, type: NULL, inferred: true } : columnOf(name, observations),
  );
  const name = files.length > 0 ? `the result of ${listed(files, 3)}` : 'the result';
  compare([target, { name, columns }], findings);
}

function compare(tables: Table[], findings: Findings, agree = areAlike): void {
  const [first, ...others] = tables;
  if (!first) return;
  for (const other of others) compareNames(first, other, findings);

  const firstTyped = new Map<string, { table: string; column: Column }>();
  for (const { name: table, columns } of tables) {
    for (const column of columns.filter(({ type }) => type.kind !== 'null')) {
      const model = firstTyped.get(column.name) ?? { table, column };
      firstTyped.set(column.name, model);
      if (agree(model.column, column)) continue;
      findings.typeConflict(
        diagnostic(
          'strict_type',
          say`strict: ${column.name} is ${typeName(model.column.type)} in ${model.table} and ${typeName(column.type)} in ${table}. If that is as it should be, give it one type with ${typed(column.name, 'text')} or another.`,
          { column: column.name },
        ),
      );
    }
  }
}

function compareNames(first: Table, other: Table, findings: Findings): void {
  const differ = (code: string, difference: string, column?: string, fix: Fix = unset('strict')) =>
    findings.conflict(diagnostic(code, `strict: ${difference}`, { column, fix }));
  const namesOf = ({ columns }: Table) => columns.map(({ name }) => name);
  const [ours, theirs] = [namesOf(first), namesOf(other)];
  const lacking = [
    [other, ours.filter((name) => !theirs.includes(name)), first],
    [first, theirs.filter((name) => !ours.includes(name)), other],
  ] as const;
  for (const [poorer, names, richer] of lacking) {
    const [column] = names;
    if (column === undefined) continue;
    // A column that has come while another has gone is often that one, under a new name.
    const isSwap = richer === other && lacking.every(([, absent]) => absent.length > 0);
    const fix = isSwap ? { ...setting('rename'), column } : undefined;
    differ('strict_columns', `${poorer.name} lacks ${listed(names, 20)}, which ${richer.name} has.`, column, fix);
  }
  if (lacking.every(([, names]) => names.length === 0) && ours.some((name, at) => name !== theirs[at])) {
    differ(
      'strict_order',
      `${other.name} has its columns in another order (${listed(theirs, 20)}) than ${first.name} (${listed(ours, 20)}).`,
    );
  }
}

/** How many digits some cells happen to have is no difference of type. */
function areAlike(a: Column, b: Column): boolean {
  if (sameType(a.type, b.type)) return true;
  if (!a.inferred && !b.inferred) return false;
  const partsAreAlike = (ours: ColumnType, theirs: ColumnType) =>
    ours.kind === 'null' || theirs.kind === 'null' || areAlike({ ...a, type: ours }, { ...b, type: theirs });
  if (a.type.kind === 'list' && b.type.kind === 'list') return partsAreAlike(a.type.item, b.type.item);
  if (a.type.kind === 'struct' && b.type.kind === 'struct') {
    const theirs = new Map(b.type.fields.map(({ name, type }) => [name, type]));
    const hasAlike = ({ name, type }: { name: string; type: ColumnType }) =>
      theirs.has(name) && partsAreAlike(type, must(theirs.get(name)));
    return theirs.size === a.type.fields.length && a.type.fields.every(hasAlike);
  }
  if (a.type.kind === 'timestamp' && b.type.kind === 'timestamp') return isZoned(a.type) === isZoned(b.type);
  if (!isNumeric(a.type) || !isNumeric(b.type)) return false;
  const statesInteger = [a, b].some(({ type, inferred }) => !inferred && type.kind === 'integer');
  return !statesInteger || a.type.kind === b.type.kind;
}
