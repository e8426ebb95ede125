import { diagnostic, say, setting } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { FileFault, type FileNotice, inFile } from '../../../jobs/file-findings.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { withCommas } from '../../../jobs/wording.ts';
import { type Fault, Obstructed } from '../cells/rows.ts';
import type { Obstacle } from './records.ts';

export function badRowNotice({ line, code, reason }: Omit<Fault, 'text'>): FileNotice {
  const words = say`line ${line}: ${reason}. Mend it, or keep such rows apart with ${setting('errorsInto')}.`;
  return diagnostic(code, words, { line });
}

const OBSTACLES: Record<Obstacle, { code: string; words: string; isLimit?: boolean }> = {
  long: {
    code: 'row_too_long',
    words: 'the row is longer than the limit of 16 MiB. Write an object for each row.',
    isLimit: true,
  },
  deep: {
    code: 'nested_too_deep',
    words: `a value is nested more than ${LIMITS.nesting} deep, which is the limit. Write such a value as a string.`,
    isLimit: true,
  },
  keys: {
    code: 'too_many_columns',
    words: `the rows have more than ${withCommas(LIMITS.columns)} different keys, which is the limit. Put keys that are data into a nested object.`,
    isLimit: true,
  },
  cut: { code: 'cut_off', words: 'the file is cut off in the middle of its JSON. Copy or write it again.' },
  syntax: {
    code: 'damaged_json',
    words: 'the file is damaged, and no JSON array from here on. Mend it, or write it again.',
  },
  encoding: {
    code: 'wrong_encoding',
    words: 'the file is not the UTF-16 that its first bytes announce. Write it again as UTF-8.',
  },
};

export function obstacleError(label: string, obstacle: string, line: number): UnionyardError {
  const { code, words, isLimit } = OBSTACLES[obstacle as Obstacle];
  const found = diagnostic(code, `line ${line}: ${words}`, { line });
  return new UnionyardError(isLimit ? 'limit' : 'bad_data', inFile(label, found));
}

/** For `catch`, where lines were counted from the file's first. */
export const located =
  (label: string) =>
  (error: unknown): never => {
    throw error instanceof Obstructed ? obstacleError(label, error.obstacle, error.line + 1) : error;
  };

export const notJson = (label: string, kind: string | undefined): FileFault =>
  new FileFault(
    label,
    'not_json',
    `is not JSON${kind ? ` but ${kind}` : ''}. Write an object on each line, or one array of objects.`,
  );

export const notRows = (label: string): FileFault =>
  new FileFault(
    label,
    'json_not_rows',
    'is neither an array of objects nor an object on each line. If it holds rows, write them in one of these ways; a single row needs a name that ends in .jsonl. If it does not, move it away.',
  );
