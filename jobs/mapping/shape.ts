import { cleanName } from '../cells/column-names.ts';
import { constant } from '../expressions/bind.ts';
import type { Moment } from '../time/time-range.ts';
import { type ColumnType, sameType, TEXT } from '../types/column-type.ts';
import { quoted, suggestion } from '../wording.ts';
import type { Claim, Verdict } from './claims.ts';
import type { Findings } from './findings.ts';
import { type Feed, type Operation, outputsOf, type Value } from './flow.ts';
import { settleWithPublished } from './published-type.ts';

/** A column of a source or of a union of sources. */
export interface Field {
  name: string;
  claims: Claim[];
  /** `types` names it, for all the sources that have it or for some. */
  declaredFor?: 'all' | 'some' | undefined;
}

/** A request for one value per row. Types are asked for from the top, so a cell is converted once, from its text. */
export interface Want {
  /** A place in the shape's fields, or where the row came from. */
  field: number | 'source' | 'file';
  type: ColumnType;
  /** Give text: a CSV number with the digits it was written with. */
  written?: boolean | undefined;
  forced?: boolean | undefined;
  fallback?: string | undefined;
}

/** Rows with named columns. Each step of a job takes a shape and gives another. */
export interface Shape {
  fields: Field[];
  /** It has no file that could say which columns it has. */
  unknown: boolean;
  feeds(wants: Want[]): Feed[];
}

export interface Context {
  findings: Findings;
  moment: Moment;
  timezone: string;
}

const verdicts = new WeakMap<Claim[], Verdict>();

export function verdictOf({ claims }: Field): Verdict {
  const verdict = verdicts.get(claims) ?? settleWithPublished(claims);
  verdicts.set(claims, verdict);
  return verdict;
}

export function declaredField(name: string, type: ColumnType, source: string): Field {
  return { name, claims: [{ kind: 'declared', type, source, file: source }] };
}

/** Asks for a field as the type that it has here, and reports it if it has none. */
export function wantOwn(shape: Shape, field: number, { findings }: Context): Want {
  const own = shape.fields[field] ?? { name: '', claims: [] };
  findings.review(own);
  return { field, type: verdictOf(own).type };
}

/** The place of the exact name or else, when only one fits, of the name in another letter case. */
export function findField(fields: readonly { name: string }[], name: string): number {
  const wanted = cleanName(name);
  const exact = fields.findIndex((field) => field.name === name || field.name === wanted);
  if (exact >= 0) return exact;
  const alike = fields.flatMap((field, at) => (field.name.toLowerCase() === wanted.toLowerCase() ? [at] : []));
  return alike.length === 1 ? (alike[0] ?? -1) : -1;
}

export function missingField(fields: readonly Field[], name: string, owner: string): string {
  return `${owner} has no column ${quoted(name)}.${suggestion(
    name,
    fields.map((field) => field.name),
  )}`;
}

/** Turns a value into what was asked for. */
export function deliver(value: Value, want: Want, name: string): Value {
  const convert = (from: Value, type: ColumnType): Value => {
    if (sameType(from.type, type)) return from;
    return from.kind === 'constant' && from.text === null
      ? constant(null, type)
      : { kind: 'convert', value: from, name, type };
  };
  return want.written ? convert(convert(value, want.type), TEXT) : convert(value, want.type);
}

export const typeOfWant = (want: Want): ColumnType => (want.written ? TEXT : want.type);

/** A list of wants in which each stands once. */
export class WantList {
  readonly wants: Want[] = [];
  readonly #places = new Map<string, number>();

  placeOf(want: Want): number {
    const key = JSON.stringify([want.field, want.type, !want.written, !want.forced, want.fallback]);
    const place = this.#places.get(key) ?? this.wants.push(want) - 1;
    this.#places.set(key, place);
    return place;
  }
}

/** The feed that gives an operation's result. `pick` chooses from its columns. */
export function feedOf(operation: Operation, sides: Feed[][], pick: (column: (at: number) => Value) => Value[]): Feed {
  const outputs = outputsOf(operation);
  const column = (at: number): Value => {
    const type = outputs[at] ?? TEXT;
    return { kind: 'read', column: at, name: '', as: type, type };
  };
  return { origin: { kind: 'operation', operation, sides }, values: pick(column), filters: [], checks: [] };
}
