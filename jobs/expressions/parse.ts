import { LIMITS } from '../limits.ts';
import { quoted, suggestion } from '../wording.ts';
import { parse } from './expression.parser.js';
import { FUNCTIONS, isAggregate } from './functions.ts';

export type Syntax =
  | { kind: 'column'; name: string }
  | { kind: 'number' | 'text' | 'boolean' | 'interval'; text: string }
  | { kind: 'null' }
  | { kind: 'field'; name: string; value: Syntax }
  | { kind: 'cast'; type: string; safe: boolean; value: Syntax }
  /** `call` is an operator; `function` is a name that the author typed. */
  | { kind: 'call' | 'function'; name: string; args: Syntax[] };

export interface Fault {
  kind: 'fault';
  message: string;
}

const DEEPEST = 100;
const fault = (message: string): Fault => ({ kind: 'fault', message });

export function parseExpression(text: string): Syntax | Fault {
  if (text.length > LIMITS.expressionChars)
    return fault(`the expression is longer than the limit of ${LIMITS.expressionChars} characters.`);
  const bare = text.replace(/'[^']*'|"[^"]*"/g, '');
  if (/\bselect\b|;/i.test(bare)) return fault('only an expression is allowed here, not a subquery or a statement.');
  try {
    const syntax: Syntax = parse(text);
    return findFault(syntax, 0) ?? syntax;
  } catch (error) {
    if (error instanceof RangeError) return fault('the expression is nested too deeply.');
    const at = (error as { location: { start: { offset: number } } }).location.start.offset;
    const place =
      at >= text.length
        ? 'it ends too early'
        : `it stops making sense at character ${at + 1}, ${quoted(text.slice(at), 30)}`;
    return fault(
      `${quoted(text)} is not an expression: ${place}. Text goes in 'single quotes', a column name with spaces in "double quotes".`,
    );
  }
}

function findFault(node: Syntax, depth: number): Fault | undefined {
  if (depth > DEEPEST) return fault('the expression is nested too deeply.');
  if (node.kind === 'function' && !FUNCTIONS.has(node.name) && !isAggregate(node.name)) {
    return fault(
      `there is no function ${quoted(node.name)}; an expression can use only a row's own values.${suggestion(node.name, [...FUNCTIONS.keys()])}`,
    );
  }
  return childrenOf(node)
    .map((child) => findFault(child, depth + 1))
    .find(Boolean);
}

function childrenOf(node: Syntax): Syntax[] {
  if ('args' in node) return node.args;
  return 'value' in node ? [node.value] : [];
}

/** The columns that an expression names. One that has a fault names none. */
export function columnsNamedIn(text: string | undefined): string[] {
  const namesIn = (node: Syntax): string[] =>
    node.kind === 'column' ? [node.name] : childrenOf(node).flatMap(namesIn);
  const syntax = text === undefined ? undefined : parseExpression(text);
  return !syntax || syntax.kind === 'fault' ? [] : namesIn(syntax);
}

/** A column name or a text, written so that the grammar reads it back as it is. */
export const nameSyntax = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const textSyntax = (text: string): string => `'${text.replaceAll("'", "''")}'`;
