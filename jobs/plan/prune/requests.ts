import { must } from '../../errors.ts';
import type { Read, Value } from '../../expressions/value.ts';
import { convert, readOf, substitute } from '../../expressions/value.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { TEXT } from '../../types/column-type.ts';
import type { ColumnId } from '../nodes.ts';
import type { TypedColumn } from '../typed-nodes.ts';

/** What a node asks of its input: one value for each row. */
export interface Request {
  /** A column, or where the row came from. */
  readonly column: ColumnId | 'source' | 'file';
  readonly type: ColumnType;
  /** Give text: a CSV number with the digits it was written with. */
  readonly written?: boolean | undefined;
  /** The job's `types` ask for it. */
  readonly forced?: boolean | undefined;
  /** Stands in where a file or a member of a union lacks the column. */
  readonly fallback?: string | undefined;
}

export const requestOf = ({ id, type }: TypedColumn): Request => ({ column: id, type });

export const answerType = ({ type, written }: Request): ColumnType => (written ? TEXT : type);

/** Turns a value that a node makes itself into what was asked for. */
export function answer(value: Value, { type, written }: Request, name: string): Value {
  const typed = convert(value, type, name);
  return written ? convert(typed, TEXT, name) : typed;
}

/** The requests that a node makes of its input. Each is given the read of its answer. */
export class Requests {
  readonly list: Request[] = [];
  readonly #reads = new Map<string, Read>();

  add(request: Request): Read {
    const read = readOf(this.list.length, answerType(request));
    this.list.push(request);
    return read;
  }

  /** For values that an operation moves between tasks, where one that stands twice costs twice. */
  addOnce(request: Request): Read {
    const key = JSON.stringify([request.column, request.type, !request.written, !request.forced, request.fallback]);
    const read = this.#reads.get(key) ?? this.add(request);
    this.#reads.set(key, read);
    return read;
  }

  /** Asks for the columns that some expressions name, each in its own type. */
  addColumns(columns: readonly TypedColumn[]): ReadonlyMap<ColumnId, Read> {
    return new Map(columns.map((column) => [column.id, this.add(requestOf(column))]));
  }
}

/** An expression of the typed plan, reading answers in the place of column ids. */
export function withReads(expression: Value, reads: ReadonlyMap<ColumnId, Read>): Value {
  return substitute(expression, ({ column }) => must(reads.get(column)));
}
