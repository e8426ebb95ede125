import { cleanName, nameColumns } from '../../../jobs/cells/column-names.ts';
import { most } from '../../../jobs/collections.ts';
import type { CsvOptions } from '../../../jobs/definition/source-schema.ts';
import { say, setting } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { FileFault } from '../../../jobs/file-findings.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { count } from '../../../jobs/wording.ts';
import { assertHeader } from '../cells/header/header-doubts.ts';
import { findHeader } from '../cells/header/header-row.ts';
import type { HeadFindings } from '../cells/header/notices.ts';
import { isBlank, isFilled } from '../cells/header/records.ts';
import { countComments, countCommentsAboveRows, mayBeComment } from './comment-lines.ts';
import { type RowRules, rulesFromRows } from './odd-lines.ts';
import { type CsvRecord, readRecords } from './records.ts';
import type { Dialect } from './tokenizer.ts';

export type LayoutOptions = Pick<
  CsvOptions,
  'delimiter' | 'header' | 'quotes' | 'escape' | 'comment' | 'footer' | 'shortRows'
>;

export interface Layout extends RowRules {
  names: string[];
  /** Where the rows start: the line, and the place in the text as UTF-8, after any byte order mark. */
  firstLine: number;
  firstByte: number;
}

export interface Head extends HeadFindings {
  layout: Layout;
  hasRows: boolean;
}

/** The first text of a file as UTF-8, and the same with a character for each byte, for patterns to search. */
interface Text {
  bytes: Buffer;
  chars: string;
  whole: boolean;
}

/** The start of a line, and its number. */
interface Place {
  start: number;
  line: number;
}

/** In order of preference, for a tie: a comma is the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', '|', ','];
const RECORDS_TO_JUDGE = 120;

function recordsFrom({ bytes, whole }: Text, from: Place, dialect: Dialect, limit: number): CsvRecord[] {
  const records = readRecords(bytes.subarray(from.start), dialect, whole, limit, from.line);
  for (const record of records) {
    record.start += from.start;
    record.next += from.start;
  }
  return records;
}

/** The comments that open a file, and the place after them. Each is read as a line, so that its quotes open nothing. */
function readComments(
  text: Text,
  top: Place,
  dialect: Dialect,
  header: LayoutOptions['header'],
): { comments: string[]; from: Place } {
  const found: (Place & { text: string })[] = [];
  const nextLine = /([^\r\n]*)(?:\r\n?|\n)/y;
  const isComment = (line: string) => (dialect.comment ? line.startsWith(dialect.comment) : mayBeComment(line));
  nextLine.lastIndex = top.start;
  let after = top;
  for (let match = nextLine.exec(text.chars); match; match = nextLine.exec(text.chars)) {
    const line = Buffer.from(match[1] ?? '', 'latin1').toString();
    if (after.line === header || (isFilled(line) && !isComment(line))) break;
    if (isFilled(line)) found.push({ ...after, text: line });
    after = { start: nextLine.lastIndex, line: after.line + 1 };
  }
  if (found.length === 0) return { comments: [], from: top };
  if (typeof header === 'number' || dialect.comment) return { comments: found.map((line) => line.text), from: after };

  const lines = found.map((line) => ({
    text: line.text,
    record: must(readRecords(Buffer.from(line.text), dialect, true, 1, line.line)[0]),
  }));
  const below = recordsFrom(text, after, dialect, RECORDS_TO_JUDGE);
  const amount = header === false ? countCommentsAboveRows(lines, below) : countComments(lines, below);
  return { comments: found.slice(0, amount).map((line) => line.text), from: found[amount] ?? after };
}

/** The top of a file as one dialect reads it. `at` is the header's place among the records, or -1. */
function readTop(text: Text, top: Place, dialect: Dialect, { header }: LayoutOptions) {
  const { comments, from } = readComments(text, top, dialect, header);
  const records = recordsFrom(text, from, dialect, RECORDS_TO_JUDGE + (typeof header === 'number' ? header : 0));
  const isFirst = (record: CsvRecord) => (typeof header === 'number' ? record.line >= header : !isBlank(record));
  const at = typeof header === 'number' || header === false ? records.findIndex(isFirst) : findHeader(records);
  return { dialect, comments, from, records, at };
}

type Top = ReturnType<typeof readTop>;

/** The top as it reads with the stated delimiter, or else with the one that explains it best. */
function bestTop(text: Text, file: string, options: LayoutOptions): Top & { isGuessed: boolean } {
  const announced = /^(?:\xef\xbb\xbf)*"?sep=(.)"?[;,\t]*(?:\r\n?|\n)/i.exec(text.chars);
  // A program that adds a byte order mark may not see that the text has one.
  const marks = /^(?:\xef\xbb\xbf)*/.exec(text.chars)?.[0] ?? '';
  const top = announced ? { start: announced[0].length, line: 2 } : { start: marks.length, line: 1 };
  const { quotes = true, comment } = options;
  const readWith = (delimiter: string) =>
    readTop(text, top, { delimiter, quotes, spaced: false, escape: options.escape, comment }, options);
  const stated = options.delimiter ?? announced?.[1];
  if (stated) return { ...readWith(stated), isGuessed: false };

  const [best] = DELIMITERS.filter((delimiter) => text.chars.includes(delimiter))
    .map(readWith)
    .map((each) => ({ ...each, ...judge(each) }))
    .filter((each) => each.width > 1)
    .sort((a, b) => b.fit - a.fit || a.line - b.line || b.width - a.width);
  return { ...(best ?? readWith(/\.tsv(\.|$)/i.test(file) ? '\t' : ',')), isGuessed: true };
}

/** Finds the delimiter and the header in the first text of a file. Returns nothing if no header is complete in it. */
export function readHead(bytes: Buffer, whole: boolean, file: string, options: LayoutOptions): Head | undefined {
  const text = { bytes, chars: bytes.toString('latin1'), whole };
  const { comments, from, at, records: asWritten, isGuessed, ...top } = bestTop(text, file, options);
  const dialect = { ...top.dialect, spaced: at >= 0 && isSpaced(asWritten.slice(at), top.dialect.delimiter) };
  // A last column without a name is one only if some row fills it.
  const needsAll = !isFilled(asWritten[at]?.cells.at(-1));
  const records =
    dialect.spaced || needsAll ? recordsFrom(text, from, dialect, needsAll ? Infinity : asWritten.length) : asWritten;
  const header = records[at];
  if (!header) return undefined;
  if (header.fault) {
    const advice = say`Mend it, or set ${setting('csv.quotes', false)} if quotes are ordinary characters in this file.`;
    throw new FileFault(
      file,
      'header_quote',
      say`line ${header.line}: a quote in the header is not closed where its cell ends. ${advice}`,
      { line: header.line },
    );
  }
  const above = records.slice(0, at);
  if (options.header === undefined) {
    const below = records.slice(at + 1, RECORDS_TO_JUDGE);
    assertHeader({
      file,
      header: asWritten[at] ?? header,
      above,
      below,
      guessedDelimiter: isGuessed ? dialect.delimiter : undefined,
    });
  }

  const headless = options.header === false;
  const rows = records.slice(headless ? at : at + 1).filter((row) => !isBlank(row));
  const { width, slack } = headless ? { width: header.cells.length, slack: false } : widthOf(header, rows);
  if (width > LIMITS.columns) {
    throw new UnionyardError(
      'limit',
      `${file} line ${header.line} has ${count(width, 'column')}; the limit is ${LIMITS.columns}.`,
    );
  }
  const { names, numbered } = nameColumns(headless ? [] : header.cells, width);
  const written = headless ? undefined : header.cells.slice(0, width).map((cell) => cleanName(cell ?? ''));
  const layout: Layout = {
    ...dialect,
    ...rulesFromRows(rows, width, written),
    width,
    slack,
    names,
    header: written,
    shortRows: options.shortRows,
    footer: options.footer,
    trustsQuotes: options.quotes,
    firstLine: headless ? header.line : header.line + header.lines,
    firstByte: headless ? header.start : header.next,
  };
  const titles = above.filter((record) => !isBlank(record)).map((record) => record.text);
  return { layout, hasRows: rows.length > 0, passedOver: [...comments, ...titles], numbered };
}

/** How well a delimiter explains the file: the share of records, from the header on, that are as wide as the header. */
function judge({ records, at }: Top): { line: number; width: number; fit: number } {
  const width = records[at]?.cells.length ?? 0;
  const body = records.slice(Math.max(0, at)).filter((record) => !isBlank(record));
  const fits = ({ cells, fault }: CsvRecord) => !fault && cells.length >= width && !cells.slice(width).some(isFilled);
  return { line: records[at]?.line ?? 0, width, fit: body.filter(fits).length / Math.max(1, body.length) };
}

function isSpaced(records: CsvRecord[], delimiter: string): boolean {
  return records.every((record, index) => {
    const { text, cells } = record;
    if (cells.length === 1) return index > 0;
    const spaces = text.split(`${delimiter} `).length - 1 + Number(text.endsWith(delimiter));
    return isBlank(record) || (spaces >= cells.length - 1 && text.includes(`${delimiter} `));
  });
}

function widthOf(header: CsvRecord, rows: CsvRecord[]): { width: number; slack: boolean } {
  const size = header.cells.length;
  const used = (record: CsvRecord) => record.cells.findLastIndex(isFilled) + 1;
  const width = Math.min(size, most([header, ...rows], used));
  const trailing = rows.length > 0 && rows.every((row) => row.cells.length > size && !isFilled(row.cells.at(-1)));
  return { width, slack: width < size || trailing };
}
