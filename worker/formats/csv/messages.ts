import { UnionyardError } from '../../../jobs/errors.ts';
import type { CountedNotice } from '../../../jobs/file-findings.ts';
import { FileFault } from '../../../jobs/file-findings.ts';
import { quoted } from '../../../jobs/wording.ts';
import type { Fault } from '../cells/rows.ts';
import type { FaultCode } from './odd-lines.ts';
import type { Oddities, Oddity } from './row-picker.ts';
import type { Obstacle } from './text.ts';
import { Unreadable } from './text.ts';

const QUOTES = 'If quotes are ordinary characters in this file, set "csv: {quotes: false}".';
const BACKSLASH =
  'If a backslash escapes its quotes, as Spark writes them, set the source\'s "csv: {escape: backslash}".';
const LAYOUT =
  'Mend the row, or set the source\'s "csv: {delimiter: ...}" or "csv: {header: N}" if the delimiter or the header\'s line was not found.';

const ADVICE: Record<FaultCode, string> = {
  short: `If the missing cells are nulls, set the source's "csv: {shortRows: pad}"; if such lines are no data, "csv: {footer: N}" or "csv: {comment: ...}" passes over them. ${LAYOUT}`,
  long: LAYOUT,
  afterQuote: QUOTES,
  strayQuotes: `${QUOTES} If the cell is meant, set "csv: {quotes: true}".`,
  backslash: BACKSLASH,
};

/** What follows the file's name in the message about a bad row. */
export function faultText({ line, code, reason }: Omit<Fault, 'text'>): string {
  return `line ${line}: ${reason}. ${ADVICE[code as FaultCode]} "errorsInto" sets bad rows aside.`;
}

export function obstacleError(label: string, obstacle: Obstacle, line: number, encoding: string): UnionyardError {
  if (obstacle === 'long') {
    return new UnionyardError(
      'limit',
      `${label} line ${line}: the row is longer than the limit of 16 MiB, or a quote is never closed. ${QUOTES}`,
    );
  }
  const texts = {
    shuffled:
      ' repeats the header with its names in another order or letter case. Give the files that were joined here one by one.',
    unclosed: `: a quote is never closed. ${QUOTES}`,
    backslash: `: a quote is never closed. ${BACKSLASH}`,
    encoding: ` is not ${encoding.toUpperCase()} text. Name its encoding, for example "csv: {encoding: windows-1252}" on the source, or --encoding windows-1252. That applies to all of its files (the flag, to all inputs), so give files of each encoding a source of their own.`,
  };
  return new FileFault(label, obstacle, `line ${line}${texts[obstacle]}`);
}

type Wording = (example: string) => Pick<CountedNotice, 'lead' | 'noun' | 'tail'>;

const NOTICES: Record<Oddity, Wording> = {
  blank: () => ({ lead: 'has', noun: 'row', tail: ' with delimiters but no values, passed over.' }),
  comment: (line) => ({
    lead: 'has',
    noun: 'comment line',
    tail: ` among its rows, passed over, starting with ${line}.`,
  }),
  header: () => ({ lead: 'repeats its header on', noun: 'line', tail: ', passed over.' }),
  footer: (line) => ({ lead: 'ends with a footer of', noun: 'line', tail: `, passed over, starting with ${line}.` }),
  padding: () => ({ lead: 'ends with', noun: 'byte', tail: ' of Ctrl-Z or NUL padding, passed over.' }),
  extraCells: () => ({
    lead: 'has',
    noun: 'row',
    tail: ' with empty cells past the last column. Those cells are passed over.',
  }),
  formula: () => ({
    lead: 'has cells such as ="0042" on at least',
    noun: 'line',
    tail: '. The text within the quotes is read.',
  }),
  nullLine: () => ({ lead: 'has one column, and', noun: 'empty line', tail: ' among its rows, read as null.' }),
  lastLine: () => ({ lead: 'ends with', noun: 'empty line', tail: ', passed over.' }),
};

export function oddityNotices(file: string, oddities: Oddities): CountedNotice[] {
  return Object.entries(oddities).map(([kind, { count, text }]) => ({
    file,
    kind,
    count,
    ...NOTICES[kind as Oddity](quoted(text, 120)),
  }));
}

/** For `catch`, where lines were counted from the file's first. */
export const located =
  (label: string, encoding: string) =>
  (error: unknown): never => {
    throw error instanceof Unreadable ? obstacleError(label, error.obstacle, error.line + 1, encoding) : error;
  };
