import type { z } from 'zod';
import type { Diagnostic } from '../diagnostics.ts';
import { quoted, suggestion } from '../wording.ts';

export type KeyPath = readonly PropertyKey[];

export interface Problem {
  path: KeyPath;
  message: string;
  /** What the message says after the key, if it starts with one. The command puts a flag before it instead. */
  detail?: string;
  /** The same as a diagnostic, if it has advice. */
  advised?: Diagnostic;
}

export function pathInWords(path: KeyPath): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at > 0 ? '.' : ''}${String(key)}`)).join('');
}

export const problemAt = (path: KeyPath, detail: string): Problem => ({
  path,
  detail,
  message: (pathInWords(path) || 'The job') + detail,
});

interface Introspectable {
  shape?: Record<string, Introspectable>;
  element?: Introspectable;
  unwrap?: () => Introspectable;
}

function keysAt(schema: Introspectable | undefined, path: KeyPath): string[] {
  if (!schema) return [];
  if (!schema.shape && !schema.element) return keysAt(schema.unwrap?.(), path);
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(schema.shape ?? {});
  return keysAt(schema.element ?? schema.shape?.[String(key)], rest);
}

const EXPECTED: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of keys',
  record: 'a set of keys',
};

function complaint(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${EXPECTED[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      return issue.origin === 'number' ? `must be at most ${issue.maximum}` : `is longer than ${issue.maximum}`;
    default:
      return issue.message;
  }
}

/** Says what a schema found wrong in the words of a job's author. The issues must hold their input (`reportInput`). */
export function problemsOf(schema: z.ZodType, error: z.ZodError): Problem[] {
  return error.issues.flatMap<Problem>((issue) => {
    if (issue.code !== 'unrecognized_keys') {
      return problemAt(issue.path, ` ${complaint(issue)}.`);
    }
    const known = keysAt(schema as Introspectable, issue.path);
    const within = issue.path.length > 0 ? ` in ${pathInWords(issue.path)}` : '';
    const ofSources = keysAt(schema as Introspectable, [...issue.path, 'sources', 0]);
    const hint = (key: string) => (ofSources.includes(key) ? ' It belongs to a source.' : suggestion(key, known));
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `Unknown key ${quoted(key)}${within}.${hint(key)}`,
    }));
  });
}
