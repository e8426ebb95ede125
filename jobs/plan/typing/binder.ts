import { diagnostic, say } from '../../diagnostics.ts';
import { BindError, bind } from '../../expressions/bind.ts';
import type { Syntax } from '../../expressions/parse.ts';
import { parseExpression } from '../../expressions/parse.ts';
import type { Value } from '../../expressions/value.ts';
import { constant, readOf } from '../../expressions/value.ts';
import type { Removal, Setting } from '../../fixes.ts';
import { NULL } from '../../types/column-type.ts';
import { findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { Schema } from '../nodes.ts';
import type { TypedColumn } from '../typed-nodes.ts';
import { reviewColumn } from './review.ts';

class UnknownColumn extends BindError {}

/** Gives expressions the columns of one input, and keeps a list of those that they name. */
export class Binder {
  readonly #input: Schema<TypedColumn>;
  readonly #owner: string;
  readonly #findings: Findings;
  readonly #used = new Set<TypedColumn>();

  constructor(input: Schema<TypedColumn>, owner: string, findings: Findings) {
    this.#input = input;
    this.#owner = owner;
    this.#findings = findings;
  }

  get uses(): TypedColumn[] {
    return [...this.#used];
  }

  bind(syntax: Syntax): Value {
    const { columns, unknown } = this.#input;
    return bind(syntax, (name) => {
      const column = findColumn(columns, name);
      if (!column && unknown) return constant(null, NULL);
      if (!column) throw new UnknownColumn(messages.missingColumn(columns, name, this.#owner));
      reviewColumn(this.#findings, column);
      // An expression of an empty column is null without a look at it, but only its first rows may be empty.
      if (column.type.kind === 'null') this.#findings.doubtful = true;
      this.#used.add(column);
      return readOf(column.id, column.type, name);
    });
  }

  /** Parses the expression under a key of the job and hands it to `use`. A fault in either step becomes a conflict, which `change` may settle. */
  attempt<T>(key: string, text: string, use: (syntax: Syntax) => T, change?: Setting | Removal): T | undefined {
    try {
      const syntax = parseExpression(text);
      if (syntax.kind === 'fault') throw new BindError(syntax.message);
      return use(syntax);
    } catch (error) {
      if (!(error instanceof BindError)) throw error;
      // YAML takes the quotes off `vendor: 'acme'`.
      const isBareWord = key === 'add' && error instanceof UnknownColumn && /^[\p{L}\p{N}_]+$/u.test(text);
      const hint = isBareWord ? ` For the text itself, write "'${text}'".` : '';
      const words = say`${key} of ${this.#owner}: ${error.wording}${hint}`;
      const fix = change && { ...change, source: messages.sourceOf(this.#owner) };
      if (error instanceof UnknownColumn) this.#findings.conflict(diagnostic('missing_column', words, { fix }));
      else this.#findings.typeConflict(diagnostic('invalid_expression', words, { fix }));
      return undefined;
    }
  }
}
