import { diagnostic, ofSource, say, setting, type Wording } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { type CountedNotice, FileFault, type FileNotice } from '../../../jobs/file-findings.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { count, listed, quoted, withCommas } from '../../../jobs/wording.ts';
import type { Fault, Flaw } from '../cells/rows.ts';
import type { XlsxFormat } from '../inspection.ts';
import { cellPlace, lettersOf } from './references.ts';
import { Malformed } from './xml-reader.ts';

/** What the messages need of a row. */
interface Row {
  line: number;
  cells: (string | undefined)[];
  kinds: (string | undefined)[];
}

const MOST_SHEETS_NAMED = 30;
const namesOf = (sheets: { name: string }[]) =>
  listed(
    sheets.map(({ name }) => quoted(name)),
    MOST_SHEETS_NAMED,
  );
const inMib = (bytes: number) => `${withCommas(Math.ceil(bytes / 2 ** 20))} MiB`;
const overLimit = (file: string, code: string, words: string) =>
  new UnionyardError('limit', diagnostic(code, `${file} ${words}`, { file }));

/** For `catch`. */
export const damaged =
  (label: string) =>
  (error: unknown): never => {
    if (!(error instanceof Malformed)) throw error;
    throw new FileFault(label, 'damaged_workbook', `is damaged: ${error.message}. Copy or save it again.`);
  };

export function notAWorkbook(label: string, kind: string): FileFault {
  const words = `is not an .xlsx workbook: it is ${kind}. Save it as .xlsx or as CSV.`;
  return new FileFault(label, 'not_a_workbook', words, { value: kind });
}

export const passwordProtected = (label: string): FileFault =>
  new FileFault(label, 'password_protected', 'is protected by a password. Save a copy without one.');

export const tooLarge = (label: string, what: string, bytes: number, limit: number): UnionyardError =>
  overLimit(
    label,
    'workbook_too_large',
    `has ${what} of ${inMib(bytes)}; the limit is ${inMib(limit)}. Export it as CSV.`,
  );

export const tooManyColumns = (label: string, sheet: string, width: number): UnionyardError =>
  overLimit(
    label,
    'too_many_columns',
    `sheet ${quoted(sheet)} has ${count(width, 'column')}; the limit is ${withCommas(LIMITS.columns)}.`,
  );

export function severalSheets(label: string, sheets: { name: string }[]): FileFault {
  const words = say`has ${count(sheets.length, 'sheet')} with data: ${namesOf(sheets)}. Choose one, as in ${ofSource('sheet', must(sheets[0]).name)}, or stack them all with ${setting('sheet', '*')}.`;
  return new FileFault(label, 'several_sheets', words);
}

export function noSuchSheet(label: string, wanted: string | number, sheets: { name: string }[]): FileFault {
  const name = typeof wanted === 'number' ? wanted : quoted(wanted);
  return new FileFault(label, 'no_such_sheet', `has no sheet ${name}. Its sheets are: ${namesOf(sheets)}.`);
}

export function hiddenSheets(sheets: { name: string }[]): FileNotice[] {
  if (sheets.length === 0) return [];
  const words = say`has ${count(sheets.length, 'hidden sheet')} with data, passed over: ${namesOf(sheets)}. ${setting('sheet')} reads one by its name.`;
  return [diagnostic('hidden_sheets', words)];
}

export function noHeaderRow(label: string, sheet: string, line: number): FileFault {
  const words = say`has nothing from row ${line} of sheet ${quoted(sheet)} on, where ${setting('csv.header')} puts its header.`;
  return new FileFault(label, 'no_header_line', words);
}

export function shuffledHeader(label: string, sheet: string, line: number): FileFault {
  const words = `row ${line} of sheet ${quoted(sheet)} repeats the header with its names in another order or letter case. Give each table a sheet of its own.`;
  return new FileFault(label, 'shuffled_header', words, { line });
}

export function flawOf(sheet: string, { line, cells, kinds }: Row, column: number): Flaw | undefined {
  const [place, text] = [cellPlace(sheet, line, column), quoted(cells[column] ?? '')];
  if (kinds[column] === 'error') return { code: 'error_cell', reason: `${place} holds the error ${text}` };
  if (kinds[column] !== 'uncomputed') return undefined;
  return { code: 'uncomputed_formula', reason: `${place} holds the formula ${text}, but no value for it` };
}

export function outsideTable({ sheet, left, width }: XlsxFormat, { line, cells }: Row, column: number): Flaw {
  const table = `the table's columns ${lettersOf(left)} to ${lettersOf(left + width - 1)}`;
  const reason = `${cellPlace(sheet, line, column)} holds ${quoted(cells[column] ?? '')}, outside ${table}`;
  return { code: 'outside_table', reason };
}

const ADVICE: Record<string, Wording> = {
  error_cell: say`Mend it, or name the error in ${ofSource('csv.nulls')} if it stands for no value.`,
  uncomputed_formula: say`Open the workbook in a spreadsheet program and save it, which stores the values, or leave the column out with ${setting('exclude')}.`,
  outside_table: say`Clear the cell, or give its column a name in the header.`,
};

export const flawedHeader = (label: string, { code, reason }: Flaw, line: number): FileFault =>
  new FileFault(label, code, `${reason}, in the header. Give the column a name.`, { line });

export function badRowNotice({ line, code, reason }: Omit<Fault, 'text'>): FileNotice {
  return diagnostic(
    code,
    say`${reason}. ${must(ADVICE[code])} To keep such rows apart, use ${setting('errorsInto')}.`,
    {
      line,
    },
  );
}

type OddityWords = (example: string) => [code: string, lead: string, noun: string, tail: string];

const NOTICES = {
  blank: () => ['blank_rows', 'has', 'empty row', ' among its rows, passed over.'],
  nullRow: () => ['null_lines', 'has one column, and', 'empty row', ' among its rows, read as null.'],
  header: (place) => ['repeated_header', 'repeats its header in', 'row', `, passed over, starting with ${place}.`],
  footer: (text) => ['footer', 'ends with a footer of', 'row', `, passed over, starting with ${text}.`],
  totals: (cell) => ['totals_row', 'ends with', 'row', ` that looks like a totals row (${cell}), and is kept as data.`],
  hidden: (place) => ['hidden_rows', 'has', 'hidden row', `, read like the others, starting with ${place}.`],
  merged: (range) => [
    'merged_cells',
    'has',
    'range',
    ` of merged cells, starting with ${range}. Only the first cell of each holds its value.`,
  ],
  placeholder: (place) => [
    'formulas_not_computed',
    'asks to be computed when it is opened, so the 0 that is stored for',
    'formula',
    ` may not be the result, starting with ${place}. Open it in a spreadsheet program and save it.`,
  ],
} satisfies Record<string, OddityWords>;

export type Oddity = keyof typeof NOTICES;

export function oddityNotice(file: string, oddity: Oddity, amount: number, example: string): CountedNotice {
  const [code, lead, noun, tail] = NOTICES[oddity](example);
  return { file, count: amount, code, lead, noun, tail };
}
