import { groupBy, sum, unique } from './collections.ts';
import { type Diagnostic, diagnostic, type Place, say, type Wording, wordingOf } from './diagnostics.ts';
import { hasCode, UnionyardError } from './errors.ts';
import { count, listed } from './wording.ts';

/** A diagnostic whose message follows a file's name. It is kept without the name, which depends on who asks. */
export type FileNotice = Diagnostic;

export const inFile = (file: string, notice: FileNotice): Diagnostic =>
  diagnostic(notice.code, say`${file} ${wordingOf(notice)}`, { ...notice, file });

/** What is wrong with one file, in words that follow its name. Faults of one code have the same cure. */
export class FileFault extends UnionyardError {
  constructor(file: string, code: string, words: string | Wording, place: Place = {}) {
    super('bad_data', inFile(file, diagnostic(code, words, place)));
  }
}

/** Why a file cannot be read, if an error of reading it blames the file, and not the store or the machine. */
export function fileFaultIn(error: unknown): Diagnostic | undefined {
  if (!hasCode(error, 'bad_data', 'limit')) return undefined;
  const [fault] = error.diagnostics;
  return error.code === 'bad_data' || fault?.file !== undefined ? fault : undefined;
}

const FILES_TO_NAME = 3;
/** With these codes, what is said of one file holds for another only if the value is the same too. */
const TOLD_APART_BY_VALUE = ['not_csv', 'range_index'];

export const kindOf = ({ code, value }: Diagnostic): string =>
  TOLD_APART_BY_VALUE.includes(code) ? `${code} ${value}` : code;

/** The first of several like diagnostics, with the number of their files and the first of the names. */
export function tallied(alike: readonly [Diagnostic, ...Diagnostic[]]): Diagnostic {
  const [first] = alike;
  const files = unique(alike.flatMap(({ file }) => file ?? []));
  if (files.length < 2) return first;
  const tally = `This holds for ${count(files.length, 'file')}: ${listed(files, FILES_TO_NAME)}.`;
  return diagnostic(first.code, say`${wordingOf(first)} ${tally}`, first);
}

export const oneOfEachKind = (found: readonly Diagnostic[]): Diagnostic[] =>
  [...groupBy(found, kindOf).values()].map(tallied);

/** Something that was met `count` times in a piece of a file. It reads: file, lead, count and noun, tail. */
export interface CountedNotice {
  file: string;
  code: string;
  count: number;
  lead: string;
  noun: string;
  tail: string;
}

/** One notice for each code, with the counts of a file's pieces added up. */
export function addedUp(notices: readonly CountedNotice[]): Diagnostic[] {
  const perFile = [...groupBy(notices, ({ code, file }) => `${code} ${file}`).values()].map((pieces) => {
    const [{ file, code, lead, noun, tail }] = pieces;
    const amount = count(
      sum(pieces, (piece) => piece.count),
      noun,
    );
    return diagnostic(code, `${file} ${lead} ${amount}${tail}`, { file });
  });
  return oneOfEachKind(perFile);
}
