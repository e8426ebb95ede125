import type { Keyed } from '../definition/key-rules.ts';

/** A literal of a query. A number keeps the digits that it was written with. */
export type Cell =
  { kind: 'text' | 'number' | 'time'; value: string } | { kind: 'boolean'; value: boolean } | { kind: 'null' };

/** One step of a query. `at` is where it starts in the text. */
export type Step = { at: number } & (
  | { kind: 'table'; name: string }
  | { kind: 'rows'; rows: [string, Cell][][] }
  | { kind: 'datatable'; columns: [name: string, type: string][]; cells: (Cell & { at: number })[] }
  /** Whatever the earlier steps gave is its first member. */
  | { kind: 'union'; members: Relation[]; keep?: 'all' | 'common'; sourceColumn?: string; optional?: boolean }
  | { kind: 'where'; test: string }
  | { kind: 'select'; columns: { from: string; to?: string | null; type?: string }[] }
  | { kind: 'exclude'; names: string[] }
  | { kind: 'rename'; pairs: [from: string, to: string][] }
  | { kind: 'add'; name: string; expression: string }
  | { kind: 'latest'; keyed: Omit<Keyed, 'operation'> }
  | { kind: 'summarize'; by: string[]; values: [name: string, aggregate: string][] }
);

/** Rows, as the steps that make them. */
export type Relation = Step[];

/** What every grammar gives. The names that it writes to are `name` or `workspace.collection.name`. */
export interface Statement {
  relation: Relation;
  target?: string;
  errorsInto?: string;
}

/** What is wrong with a query, and where in its text. */
export class QueryFault extends Error {
  readonly at: number;

  constructor(at: number, message: string) {
    super(message);
    this.at = at;
  }
}
