import { unique } from '../collections.ts';
import type { Checks } from '../definition/checks-schema.ts';
import { setting, unset } from '../diagnostics.ts';
import { must } from '../errors.ts';
import { expectFamily } from '../expressions/bind.ts';
import { nameSyntax } from '../expressions/parse.ts';
import type { Read, Value } from '../expressions/value.ts';
import { call, readOf, readsIn, substitute } from '../expressions/value.ts';
import type { CheckResult } from '../records/check-result.ts';
import { BOOLEAN } from '../types/column-type.ts';
import type { Findings } from './findings.ts';
import type { TypedNode } from './typed-nodes.ts';
import { Binder } from './typing/binder.ts';

/** Something that may be false for no row. Its reads name the result's columns by their place. */
export interface Condition {
  test: Value;
  /** The columns that an example shows. */
  shown: Read[];
}

/** The checks that look at rows, bound to the result's columns. */
export interface RowChecks {
  conditions: (Condition & Pick<CheckResult, 'check' | 'name' | 'asks'>)[];
  /** The columns whose combination may not repeat. */
  unique: Read[];
}

/** An example shows the first columns too, since they usually say which row it is. */
const LEADING_COLUMNS = 3;

export const isNotNull = (value: Value): Value => call('not', BOOLEAN, call('is null', BOOLEAN, value));

/** A check that names no column or is ill-typed becomes a conflict, and is left out. */
export function bindChecks(checks: Checks | undefined, result: TypedNode, findings: Findings): RowChecks {
  const binder = new Binder(result, 'the result', findings);
  const reads = result.columns.map(({ type, name }, at) => readOf(at, type, name));
  const placed = ({ column }: Read) => must(reads[result.columns.findIndex(({ id }) => id === column)]);
  const conditionOf = (test: Value): Condition => ({
    test,
    shown: unique([...reads.slice(0, LEADING_COLUMNS), ...readsIn([test])]),
  });
  const columnOf = (key: 'checks.notNull' | 'checks.unique', name: string): Read[] => {
    const value = binder.attempt(key, nameSyntax(name), (syntax) => binder.bind(syntax), unset(key, name));
    return value?.kind === 'read' ? [placed(value)] : [];
  };

  const notNull = unique(checks?.notNull?.flatMap((name) => columnOf('checks.notNull', name)) ?? []).map((read) => ({
    check: 'notNull' as const,
    name: read.name,
    asks: 'no null',
    ...conditionOf(isNotNull(read)),
  }));
  const rules = Object.entries(checks?.rules ?? {}).flatMap(([name, text]) => {
    const test = binder.attempt(
      `checks.rules.${name}`,
      text,
      (syntax) => expectFamily('boolean', binder.bind(syntax), 'a rule'),
      { ...setting('checks.rules'), column: name },
    );
    return test ? [{ check: 'rules' as const, name, asks: text, ...conditionOf(substitute(test, placed)) }] : [];
  });
  return {
    conditions: [...notNull, ...rules],
    unique: unique(checks?.unique?.flatMap((name) => columnOf('checks.unique', name)) ?? []),
  };
}
