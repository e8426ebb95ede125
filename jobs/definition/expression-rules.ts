import { parseExpression } from '../expressions/parse.ts';
import { InvalidJob } from './invalid-job.ts';
import { literalText } from './literal.ts';
import { type KeyPath, problemAt } from './schema-issues.ts';
import type { Source } from './source-schema.ts';

type Placed = [key: KeyPath, text: string];

/** An entry that is no text is a number, true, false or null, each of which is its own expression. */
export const expressionsOf = (add: Source['add'] = {}): [name: string, text: string][] =>
  Object.entries(add).map(([name, entry]) => [name, literalText(entry) ?? 'null']);

/** Refuses the first expression of a source, or of the job, that does not parse. */
export function checkExpressions(keys: Pick<Source, 'add' | 'where' | 'summarize'>, path: KeyPath): void {
  const { add, where, summarize } = keys;
  const expressions = [
    ...expressionsOf(add).map(([name, text]): Placed => [['add', name], text]),
    ...(where === undefined ? [] : [[['where'], where] satisfies Placed]),
    ...Object.entries(summarize?.values ?? {}).map(([name, text]): Placed => [['summarize', 'values', name], text]),
  ];
  for (const [key, text] of expressions) checkSyntax(text, [...path, ...key]);
}

export function checkSyntax(text: string, path: KeyPath): void {
  const parsed = parseExpression(text);
  if (parsed.kind === 'fault') throw new InvalidJob([problemAt(path, `: ${parsed.message}`)]);
}
