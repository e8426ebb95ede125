import { groupBy, sum, unique } from './collections.ts';
import { UnionyardError } from './errors.ts';
import { count, listed } from './wording.ts';

/** A sentence that follows a file's name. Those of one `kind` say the same of different files, apart from details. */
export type FileNotice = string | { kind: string; text: string };

/** What is wrong with one file. Faults of one `kind` have the same cure. */
export class FileFault extends UnionyardError {
  readonly kind: string;

  constructor(file: string, kind: string, text: string) {
    super('bad_data', `${file} ${text}`);
    this.kind = kind;
  }
}

export interface FileFinding {
  file: string;
  kind: string;
  message: string;
}

const FILES_TO_NAME = 3;

/** One finding of each kind: the first, with the number of files that have the like and the first of their names. */
export function oneOfEachKind<T extends FileFinding>(findings: readonly T[]): T[] {
  return [...groupBy(findings, ({ kind }) => kind).values()].map((group) => {
    const [first] = group;
    const files = unique(group.map(({ file }) => file));
    if (files.length === 1) return first;
    const tally = `This holds for ${count(files.length, 'file')}: ${listed(files, FILES_TO_NAME)}.`;
    return { ...first, message: `${first.message} ${tally}` };
  });
}

/** Something that was met `count` times in a piece of a file. It reads: file, lead, count and noun, tail. */
export interface CountedNotice {
  file: string;
  kind: string;
  count: number;
  lead: string;
  noun: string;
  tail: string;
}

/** One sentence for each kind, with the counts of a file's pieces added up. */
export function inWords(notices: readonly CountedNotice[]): string[] {
  const perFile = [...groupBy(notices, ({ kind, file }) => `${kind} ${file}`).values()].map((pieces) => {
    const [{ file, kind, lead, noun, tail }] = pieces;
    const amount = count(
      sum(pieces, (piece) => piece.count),
      noun,
    );
    return { file, kind, message: `${file} ${lead} ${amount}${tail}` };
  });
  return oneOfEachKind(perFile).map(({ message }) => message);
}
