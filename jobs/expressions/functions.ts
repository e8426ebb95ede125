import { BOOLEAN, type ColumnType, DATE, DOUBLE, INTEGER, TEXT } from '../types/column-type.ts';

export type Family = 'text' | 'number' | 'time' | 'boolean' | 'any';

export interface Signature {
  /** The last one repeats up to `most` arguments. */
  takes: Family[];
  least?: number;
  most?: number;
  /** `first`: the type of the first argument. `common`: the type that all arguments share. */
  gives: ColumnType | 'first' | 'common';
}

const each = (names: string[], signature: Signature) => names.map((name): [string, Signature] => [name, signature]);

/** The only functions there are. Each computes from its arguments alone, and only `replace` can make a value much larger. */
export const FUNCTIONS = new Map<string, Signature>([
  ...each(['lower', 'upper', 'trim', 'ltrim', 'rtrim'], { takes: ['text'], gives: TEXT }),
  ...each(['length'], { takes: ['text'], gives: INTEGER }),
  ...each(['left', 'right'], { takes: ['text', 'number'], gives: TEXT }),
  ...each(['substring', 'substr'], { takes: ['text', 'number', 'number'], least: 2, gives: TEXT }),
  ...each(['split_part'], { takes: ['text', 'text', 'number'], gives: TEXT }),
  ...each(['replace'], { takes: ['text', 'text', 'text'], gives: TEXT }),
  ...each(['concat'], { takes: ['any'], most: 20, gives: TEXT }),
  ...each(['contains', 'starts_with', 'ends_with', 'regexp_matches', 'regexp_full_match'], {
    takes: ['text', 'text'],
    gives: BOOLEAN,
  }),
  ...each(['abs', 'floor', 'ceil'], { takes: ['number'], gives: 'first' }),
  ...each(['divide'], { takes: ['number', 'number'], gives: 'first' }),
  ...each(['round'], { takes: ['number', 'number'], least: 1, gives: 'first' }),
  ...each(['sqrt', 'ln', 'log10', 'exp'], { takes: ['number'], gives: DOUBLE }),
  ...each(['power'], { takes: ['number', 'number'], gives: DOUBLE }),
  ...each(['isnan', 'isfinite'], { takes: ['number'], gives: BOOLEAN }),
  ...each(['year', 'quarter', 'month', 'week', 'day', 'isodow', 'hour', 'minute', 'second'], {
    takes: ['time'],
    gives: INTEGER,
  }),
  ...each(['date'], { takes: ['time'], gives: DATE }),
  ...each(['date_trunc'], { takes: ['text', 'time'], gives: 'first' }),
  ...each(['strftime'], { takes: ['time', 'text'], gives: TEXT }),
  ...each(['coalesce', 'least', 'greatest'], { takes: ['any'], most: 50, gives: 'common' }),
  ...each(['nullif', 'ifnull'], { takes: ['any', 'any'], gives: 'common' }),
  ...each(['number'], { takes: ['any'], gives: DOUBLE }),
]);

const AGGREGATES = ['count', 'sum', 'min', 'max', 'avg'] as const;
export type AggregateName = (typeof AGGREGATES)[number];
export const isAggregate = (name: string): name is AggregateName => AGGREGATES.some((known) => known === name);
