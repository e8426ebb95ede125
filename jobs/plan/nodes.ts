import type { Literal, Source } from '../definition/source-schema.ts';
import type { ColumnType } from '../types/column-type.ts';
import type { Spelling } from './typing/habits.ts';
import type { Observation } from './typing/observations.ts';

/** A column keeps its id when it is renamed or cast. A union and an aggregate make new columns, with new ids. */
export type ColumnId = number;

export interface PlanColumn {
  readonly id: ColumnId;
  readonly name: string;
  /** Other names that find it: those of the columns that a `rename` joins with it, and the one that the job gives it. */
  readonly aliases?: readonly string[] | undefined;
  /** `columns` or `exclude` leaves it out. It is carried only as far as an expression uses it. */
  readonly leftOut?: boolean | undefined;
}

/** What every node says of the rows that it gives. */
export interface Schema<C = PlanColumn> {
  readonly columns: readonly C[];
  /** No file could say which columns there are, so no name is refused. */
  readonly unknown: boolean;
}

export interface ScanColumn extends PlanColumn {
  /** What each file that has the column shows of its type. */
  readonly observations: readonly Observation[];
  /** Why some file's column cannot be read. It is a conflict only if the job uses the column. */
  readonly unreadable: string | undefined;
}

/** The rows of all the files of one source. */
export interface Scan extends Schema<ScanColumn> {
  readonly kind: 'scan';
  /** The source's place among those that have rows of their own. */
  readonly source: number;
  readonly name: string;
  readonly files: number;
}

/** How a projection makes a column that it does not just pass on. */
export type Derivation = { readonly id: ColumnId } & (
  | { readonly kind: 'cast'; readonly type: ColumnType }
  /** The name of the row's source or file. */
  | { readonly kind: 'origin'; readonly origin: 'source' | 'file' }
  /** It is appended to this column of the target, so a stray cell does not make it text. */
  | { readonly kind: 'appended'; readonly to: string }
  /** An entry of `add`. */
  | { readonly kind: 'compute'; readonly text: string }
  /** Published columns that a `rename` has led to one name. A row has a value in at most one of them. */
  | { readonly kind: 'join'; readonly from: readonly ColumnId[] }
  /** It is written to CSV, where a column of lists, bytes and the like is one of text. */
  | { readonly kind: 'cell' }
  /** It is written to a Delta table, which lacks some types. */
  | { readonly kind: 'delta' }
);

/** Chooses, renames, casts and adds columns. */
export interface Project extends Schema {
  readonly kind: 'project';
  readonly input: PlanNode;
  /** The source that messages name. */
  readonly owner: string;
  readonly derivations: readonly Derivation[];
  /** Every row now counts as coming from this source, whichever source within gave it. */
  readonly alias?: string | undefined;
}

export interface Filter extends Schema {
  readonly kind: 'filter';
  readonly input: PlanNode;
  readonly owner: string;
  readonly condition:
    | { readonly kind: 'where'; readonly text: string }
    | { readonly kind: 'time'; readonly column: ColumnId; readonly time: NonNullable<Source['time']> };
}

export interface Member<N = PlanNode> {
  readonly name: string;
  readonly node: N;
}

/** A column that some member of a union has, or that has a default. */
export interface Match extends PlanColumn {
  /** For each member, the column that it gives, if any. */
  readonly from: readonly (ColumnId | undefined)[];
  /** It is among the union's columns. */
  readonly kept: boolean;
  readonly default?: Literal | undefined;
}

/** The members' rows, one member after the other. */
export interface Union extends Schema {
  readonly kind: 'union';
  readonly members: readonly Member[];
  readonly matches: readonly Match[];
  readonly strict: boolean;
}

/** The union of two members: the rows that the target holds, and the job's. */
export interface Append extends Omit<Union, 'kind'> {
  readonly kind: 'append';
  /** How the job's sources write numbers and dates, for a published column of text that is now given a type. */
  readonly spellings: readonly Spelling[];
  /** The published columns whose text is spelt as it was in its files. */
  readonly verbatim: readonly string[];
}

/** Compares the members of the union below it, on all columns. */
export interface Compare extends Schema {
  readonly kind: 'compare';
  readonly input: PlanNode;
  readonly operation: Exclude<NonNullable<Source['operation']>, 'union' | 'latest' | 'diff'>;
}

/** The columns that identify a row. */
export interface Key {
  readonly columns: readonly ColumnId[];
  /** Otherwise a row with a null in one of them is a bad row. */
  readonly allowsNull: boolean;
}

/** One row for each key: the one with the greatest values in `by`, and of those the first or the last. */
export interface Latest extends Schema {
  readonly kind: 'latest';
  readonly input: PlanNode;
  readonly key: Key;
  readonly by: readonly ColumnId[];
  readonly ties: NonNullable<Source['ties']>;
}

/** A row for each key that differs between the two members of the union below it. The key's columns keep their ids. */
export interface Diff extends Schema {
  readonly kind: 'diff';
  readonly input: PlanNode;
  readonly key: Key;
  readonly change: ColumnId;
  readonly changed: ColumnId;
  /** The two columns that each of the input's others becomes. */
  readonly pairs: readonly { readonly from: ColumnId; readonly before: PlanColumn; readonly after: PlanColumn }[];
}

export interface GroupKey extends PlanColumn {
  readonly from: ColumnId;
}

export interface Aggregate extends Schema {
  readonly kind: 'aggregate';
  readonly input: PlanNode;
  readonly owner: string;
  readonly keys: readonly GroupKey[];
  readonly measures: readonly (PlanColumn & { readonly text: string })[];
}

export interface Sort extends Schema {
  readonly kind: 'sort';
  readonly input: PlanNode;
  readonly order: readonly { readonly id: ColumnId; readonly descending: boolean }[];
}

/** A job as `build` leaves it: every column has its name and id, and none has a type. */
export type PlanNode = Scan | Project | Filter | Union | Append | Compare | Latest | Diff | Aggregate | Sort;

/** Freezes a node, its lists and their entries. What those refer to, such as a file's profile, is not the plan's own. */
export function frozen<const N extends { kind: string }>(node: N): N {
  for (const part of Object.values(node)) {
    if (!Array.isArray(part) || Object.isFrozen(part)) continue;
    for (const entry of part) Object.freeze(entry);
    Object.freeze(part);
  }
  return Object.freeze(node);
}

export function byId<C extends { id: ColumnId }>(columns: readonly C[]): Map<ColumnId, C> {
  const found = new Map<ColumnId, C>();
  for (const column of columns) found.set(column.id, column);
  return found;
}
