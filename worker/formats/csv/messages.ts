import { diagnostic, jobOnly, ofSource, say, setting, type Wording } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { type CountedNotice, FileFault, type FileNotice } from '../../../jobs/file-findings.ts';
import { quoted } from '../../../jobs/wording.ts';
import { type Fault, Obstructed } from '../cells/rows.ts';
import type { Obstacle } from './obstacles.ts';
import type { FaultCode } from './odd-lines.ts';
import type { Oddities, Oddity } from './row-picker.ts';

const QUOTES = say`If quotes are ordinary characters in this file, set ${setting('csv.quotes', false)}.`;
const BACKSLASH = say`If a backslash escapes its quotes, as Spark writes them, set ${ofSource('csv.escape', 'backslash')}.`;
const ENCODING = say`Name its encoding, for example ${setting('csv.encoding', 'windows-1252')}${jobOnly(' on the source')}. That applies to all ${jobOnly('of its ')}files${jobOnly(', so give files of each encoding a source of their own')}.`;
const LAYOUT = say`Mend the row, or set ${ofSource('csv.delimiter')} or ${setting('csv.header')} if the delimiter or the header's line was not found.`;

const FAULT_CODES: Record<FaultCode, string> = {
  short: 'short_row',
  long: 'long_row',
  afterQuote: 'text_after_quote',
  strayQuotes: 'stray_quotes',
  backslash: 'backslash_quote',
};

const ADVICE: Record<FaultCode, Wording> = {
  short: say`If the missing cells are nulls, set ${ofSource('csv.shortRows', 'pad')}; if such lines are no data, ${setting('csv.footer')} or ${setting('csv.comment')} passes over them. ${LAYOUT}`,
  long: LAYOUT,
  afterQuote: QUOTES,
  strayQuotes: say`${QUOTES} If the cell is meant, set ${setting('csv.quotes', true)}.`,
  backslash: BACKSLASH,
};

/** What follows the file's name in the message about a bad row. */
export function badRowNotice({ line, code, reason }: Omit<Fault, 'text'>): FileNotice {
  const words = say`line ${line}: ${reason}. ${ADVICE[code as FaultCode]} To keep such rows apart, use ${setting('errorsInto')}.`;
  return diagnostic(FAULT_CODES[code as FaultCode], words, { line });
}

export function obstacleError(label: string, obstacle: Obstacle, line: number, encoding: string): UnionyardError {
  if (obstacle === 'long') {
    return new UnionyardError(
      'limit',
      diagnostic(
        'row_too_long',
        say`${label} line ${line}: the row is longer than the limit of 16 MiB, or a quote is never closed. ${QUOTES}`,
        { file: label, line },
      ),
    );
  }
  const faults = {
    shuffled: {
      code: 'shuffled_header',
      words:
        ' repeats the header with its names in another order or letter case. Give the files that were joined here one by one.',
    },
    unclosed: { code: 'unclosed_quote', words: say`: a quote is never closed. ${QUOTES}` },
    backslash: { code: 'backslash_quote', words: say`: a quote is never closed. ${BACKSLASH}` },
    encoding: { code: 'wrong_encoding', words: say` is not ${encoding.toUpperCase()} text. ${ENCODING}` },
  };
  const { code, words } = faults[obstacle];
  return new FileFault(label, code, say`line ${line}${words}`, { line });
}

type OddityWords = (example: string) => Pick<CountedNotice, 'code' | 'lead' | 'noun' | 'tail'>;

const NOTICES: Record<Oddity, OddityWords> = {
  blank: () => ({ code: 'blank_rows', lead: 'has', noun: 'row', tail: ' with delimiters but no values, passed over.' }),
  comment: (line) => ({
    code: 'comment_lines',
    lead: 'has',
    noun: 'comment line',
    tail: ` among its rows, passed over, starting with ${line}.`,
  }),
  header: () => ({ code: 'repeated_header', lead: 'repeats its header on', noun: 'line', tail: ', passed over.' }),
  footer: (line) => ({
    code: 'footer',
    lead: 'ends with a footer of',
    noun: 'line',
    tail: `, passed over, starting with ${line}.`,
  }),
  padding: () => ({
    code: 'padding',
    lead: 'ends with',
    noun: 'byte',
    tail: ' of Ctrl-Z or NUL padding, passed over.',
  }),
  extraCells: () => ({
    code: 'extra_cells',
    lead: 'has',
    noun: 'row',
    tail: ' with empty cells past the last column. Those cells are passed over.',
  }),
  formula: () => ({
    code: 'formula_cells',
    lead: 'has cells such as ="0042" on at least',
    noun: 'line',
    tail: '. The text within the quotes is read.',
  }),
  nullLine: () => ({
    code: 'null_lines',
    lead: 'has one column, and',
    noun: 'empty line',
    tail: ' among its rows, read as null.',
  }),
  lastLine: () => ({ code: 'empty_last_lines', lead: 'ends with', noun: 'empty line', tail: ', passed over.' }),
};

export function oddityNotices(file: string, oddities: Oddities): CountedNotice[] {
  return Object.entries(oddities).map(([kind, { count, text }]) => ({
    file,
    count,
    ...NOTICES[kind as Oddity](quoted(text, 120)),
  }));
}

/** For `catch`, where lines were counted from the file's first. */
export const located =
  (label: string, encoding: string) =>
  (error: unknown): never => {
    throw error instanceof Obstructed ? obstacleError(label, error.obstacle, error.line + 1, encoding) : error;
  };
