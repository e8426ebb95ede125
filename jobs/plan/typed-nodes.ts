import type { Reading } from '../cells/reading.ts';
import { must } from '../errors.ts';
import type { AggregateName } from '../expressions/functions.ts';
import type { Value } from '../expressions/value.ts';
import type { TimeRange } from '../time/time-range.ts';
import type { ColumnType } from '../types/column-type.ts';
import type {
  Aggregate,
  ColumnId,
  Compare,
  Derivation,
  Diff,
  Latest,
  Member,
  PlanColumn,
  Scan,
  Schema,
  Sort,
  Union,
} from './nodes.ts';
import type { ResolvedColumn } from './typing/observations.ts';

export interface TypedColumn extends PlanColumn, ResolvedColumn {}

/** A node with one input. */
type Typed<N> = N & Schema<TypedColumn> & { readonly input: TypedNode };

export interface TypedScan extends Omit<Scan, 'columns'>, Schema<TypedColumn> {
  readonly unreadable: readonly { readonly id: ColumnId; readonly why: string }[];
  /** It reads the target's rows. `readings` is for its columns of text that are now given a type. */
  readonly published?: { readonly readings: Readonly<Record<ColumnId, Reading>> } | undefined;
}

export type TypedDerivation =
  | Extract<Derivation, { kind: 'cast' | 'origin' | 'join' }>
  | (Extract<Derivation, { kind: 'compute' }> & { readonly value: Value; readonly uses: readonly TypedColumn[] })
  /** A value of this type, which no CSV cell can hold, as text. */
  | { readonly kind: 'text'; readonly id: ColumnId; readonly from: ColumnType };

export interface TypedProject extends Typed<{ readonly kind: 'project' }> {
  readonly derivations: readonly TypedDerivation[];
  readonly alias?: string | undefined;
}

export interface TypedFilter extends Typed<{ readonly kind: 'filter' }> {
  /** The condition, for people. */
  readonly text: string;
  /** A row is kept when all are true. */
  readonly predicates: readonly Value[];
  /** Every column that the condition names, also one that does not change its result. */
  readonly uses: readonly TypedColumn[];
  /** The same condition as a range, by which a scan can skip rows unread. */
  readonly window?: (TimeRange & { readonly column: ColumnId; readonly period: boolean }) | undefined;
}

export interface TypedUnion extends Pick<Union, 'matches'>, Schema<TypedColumn> {
  readonly kind: 'union' | 'append';
  readonly members: readonly Member<TypedNode>[];
}

export interface Measure extends PlanColumn {
  readonly text: string;
  readonly function: AggregateName;
  readonly argument: Value | undefined;
  readonly type: ColumnType;
}

export interface TypedAggregate extends Typed<Pick<Aggregate, 'kind' | 'keys'>> {
  /** One that has a conflict is left out here, and its column is empty. */
  readonly measures: readonly Measure[];
  /** Every column that the measures name. */
  readonly uses: readonly TypedColumn[];
}

export interface TypedCompare extends Typed<Pick<Compare, 'kind' | 'operation'>> {}
export interface TypedLatest extends Typed<Pick<Latest, 'kind' | 'key' | 'by' | 'ties'>> {}
export interface TypedDiff extends Typed<Pick<Diff, 'kind' | 'key' | 'change' | 'changed' | 'pairs'>> {}
export interface TypedSort extends Typed<Pick<Sort, 'kind' | 'order'>> {}

/**
 * A job as `typePlan` leaves it. A column's type is the one that it would have if the plan ended at that node; the
 * type that its cells are read as is decided from the top, by `prune`.
 */
export type TypedNode =
  | TypedScan
  | TypedProject
  | TypedFilter
  | TypedUnion
  | TypedCompare
  | TypedLatest
  | TypedDiff
  | TypedAggregate
  | TypedSort;

/** The job's own rows, without those that they are appended to. */
export const newRowsOf = (root: TypedNode): TypedNode => (root.kind === 'append' ? must(root.members[1]).node : root);

/** The nearest union at or below a node that is known to have one. */
export function unionBelow(node: TypedNode): TypedUnion {
  return 'input' in node ? unionBelow(node.input) : must(node.kind === 'scan' ? undefined : node);
}
