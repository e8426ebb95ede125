import {
  type AdvisedKey,
  asTyped,
  type Command,
  type Fix,
  lastPartOf,
  type Permit,
  type Refill,
  type Removal,
  type Setting,
} from './fixes.ts';

export type { Fix };

/** What reads differently in a job file and on a command line: a fix, a key that is only named, or words about job files. */
export type Term =
  Fix | { kind: 'mention'; key: AdvisedKey; value?: string | undefined } | { kind: 'jobOnly'; text: string };

/** A message in pieces. Users' text is only ever in the strings, so it cannot pass for advice. */
export type Wording = (string | Term)[];

export interface Place {
  /** The name of a source of the job. */
  source?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
  column?: string | undefined;
  value?: string | undefined;
}

/** An error, a conflict or a notice. */
export interface Diagnostic extends Place {
  code: string;
  /** In the keys of a job file. */
  message: string;
  fix?: Fix | undefined;
  /** The pieces of a message that has terms. */
  wording?: Wording | undefined;
}

export const setting = (key: AdvisedKey, value?: Setting['value']): Setting =>
  value === undefined ? { kind: 'set', key } : { kind: 'set', key, value };
export const typed = (column: string, type: string): Fix => ({ kind: 'type', column, type });
export const unset = (key: AdvisedKey, column?: string): Removal => ({ kind: 'unset', key, column });
export const permit = (permission: Permit['permission'], glob?: string): Permit => ({
  kind: 'permit',
  permission,
  glob,
});
export const once = (change: Setting | Removal): Fix => ({ ...change, once: true });
export const backfill = (job: string, { from, before }: Pick<Refill, 'from' | 'before'>, all?: true): Fix => ({
  kind: 'backfill',
  job,
  from,
  before,
  all,
});
export const command = (words: Command['command'], name: string, rest?: string): Fix => ({
  kind: 'command',
  command: words,
  name,
  rest,
});
export const mention = (key: AdvisedKey, value?: string): Term => ({ kind: 'mention', key, value });
export const jobOnly = (text: string): Term => ({ kind: 'jobOnly', text });

/** A job file sets it on one source, where a flag holds for every input. */
export const ofSource = (key: AdvisedKey, value?: Setting['value']): Wording => [
  jobOnly("the source's "),
  setting(key, value),
];

export function say(texts: TemplateStringsArray, ...inserts: (string | number | Term | Wording)[]): Wording {
  const wording: Wording = [];
  for (const piece of texts.flatMap((text, at) => [text, inserts[at] ?? ''].flat())) {
    const last = wording.at(-1);
    if (typeof piece === 'object') wording.push(piece);
    else if (typeof last === 'string') wording[wording.length - 1] = last + piece;
    else if (piece !== '') wording.push(String(piece));
  }
  return wording;
}

export const render = (wording: Wording, spell: (term: Term) => string): string =>
  wording.map((piece) => (typeof piece === 'string' ? piece : spell(piece))).join('');

/** A term as a job file has it. */
export function asKey(term: Term): string {
  if (term.kind === 'jobOnly') return term.text;
  if (term.kind !== 'mention') return asTyped(term);
  return term.value === undefined ? `"${lastPartOf(term.key)}"` : asTyped(setting(term.key, term.value));
}

const isFix = (piece: string | Term): piece is Fix =>
  typeof piece === 'object' && piece.kind !== 'mention' && piece.kind !== 'jobOnly';

/** A cell can have megabytes, and a diagnostic is stored with its run. */
const LONGEST_VALUE = 1000;

/** Its fix is the first that the words advise, unless `about` gives one. */
export function diagnostic(
  code: string,
  words: string | Wording,
  about: Place & Pick<Diagnostic, 'fix'> = {},
): Diagnostic {
  const wording = [words].flat();
  const details = {
    source: about.source,
    file: about.file,
    line: about.line,
    column: about.column,
    value: about.value?.slice(0, LONGEST_VALUE),
    fix: about.fix ?? wording.find(isFix),
    wording: wording.some((piece) => typeof piece === 'object') ? wording : undefined,
  };
  const known = Object.entries(details).filter(([, detail]) => detail !== undefined);
  return { code, message: render(wording, asKey), ...Object.fromEntries(known) };
}

export const wordingOf = ({ wording, message }: Diagnostic): Wording => wording ?? [message];

/** Every fix that it advises, its own first. One may be there twice. */
export const fixesOf = (found: Diagnostic): Fix[] => [found.fix ?? [], wordingOf(found).filter(isFix)].flat();

export const messagesOf = (diagnostics: readonly Diagnostic[]): string[] => diagnostics.map(({ message }) => message);

export const withoutRepeats = (diagnostics: readonly Diagnostic[]): Diagnostic[] => [
  ...new Map(diagnostics.map((each) => [each.message, each])).values(),
];
