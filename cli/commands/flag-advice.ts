import { asKey, type Diagnostic, render, type Term, wordingOf } from '../../jobs/diagnostics.ts';
import type { AdvisedKey, Setting } from '../../jobs/fixes.ts';
import { shellWord } from '../../jobs/wording.ts';

/** The flags of a command, by the key of a job that each sets. */
export type FlagNames = Partial<Record<AdvisedKey | 'keep', string>>;

export const READING_FLAGS: FlagNames = {
  'csv.comment': '--comment',
  'csv.dateFormat': '--date-format',
  'csv.decimal': '--decimal',
  'csv.delimiter': '--delimiter',
  'csv.encoding': '--encoding',
  'csv.escape': '--escape',
  'csv.footer': '--footer',
  'csv.header': '--header',
  'csv.nulls': '--nulls',
  'csv.quotes': '--no-quotes',
  'csv.shortRows': '--short-rows',
  errorsInto: '--errors-into',
  parallelism: '--parallelism',
  types: '--types',
};

export const UNION_FLAGS: FlagNames = {
  ...READING_FLAGS,
  columns: '--columns',
  defaults: '--defaults',
  exclude: '--exclude',
  fileColumn: '--file-column',
  fromPath: '--from-path',
  keep: '--keep',
  match: '--match',
  minFiles: '--min-files',
  optional: '--optional',
  rename: '--rename',
  sheet: '--sheet',
  'time.column': '--time-column',
  where: '--where',
};

function settingFlag({ key, value }: Setting, flags: FlagNames): string | undefined {
  const flag = flags[key];
  if (key === 'csv.quotes') return value === false ? flag : '--quotes';
  if (key === 'optional' || value === undefined) return flag;
  return flag && `${flag} ${shellWord(String(value))}`;
}

/** These flags take lists of pairs, so they cannot hold a name with a comma or an equals sign. */
const pairFlag = (flag: string | undefined, name: string, value: string) =>
  flag && !/[,=]/.test(name) ? `${flag} ${shellWord(name)}=${shellWord(value)}` : undefined;

function asFlag(term: Term, flags: FlagNames): string | undefined {
  switch (term.kind) {
    case 'set':
      return settingFlag(term, flags);
    case 'type':
      return pairFlag(flags.types, term.column, term.type);
    case 'rename':
      return pairFlag(flags.rename, term.from, term.to);
    case 'keepCommon':
      return flags.keep && `${flags.keep} common`;
    case 'permit':
    case 'backfill':
    case 'command':
      return asKey(term);
    case 'unset':
    case 'mention':
      return flags[term.key];
    case 'jobOnly':
      return '';
  }
}

/** The diagnostic with a message that advises a command's flags. */
export function inFlagsOf(flags: FlagNames, found: Diagnostic): Diagnostic {
  const spell = (term: Term) => asFlag(term, flags) ?? `${asKey(term)} in a job file`;
  return { ...found, message: render(wordingOf(found), spell) };
}
