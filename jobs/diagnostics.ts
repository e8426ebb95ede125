/** The keys of a job that a message may name. A dot leads into a section. */
export const ADVISED_KEYS = [
  'columns',
  'csv.comment',
  'csv.dateFormat',
  'csv.decimal',
  'csv.delimiter',
  'csv.encoding',
  'csv.escape',
  'csv.footer',
  'csv.header',
  'csv.nulls',
  'csv.quotes',
  'csv.shortRows',
  'defaults',
  'errorsInto',
  'exclude',
  'fileColumn',
  'fromPath',
  'match',
  'minFiles',
  'name',
  'optional',
  'parallelism',
  'rename',
  'sheet',
  'time.column',
  'types',
  'where',
] as const;
export type AdvisedKey = (typeof ADVISED_KEYS)[number];

/** Without a value, the user has to choose one. */
export interface Setting {
  kind: 'set';
  key: AdvisedKey;
  value?: string | number | boolean | undefined;
}

/** A change to the job that may settle a diagnostic. */
export type Fix =
  | Setting
  | { kind: 'type'; column: string; type: string }
  /** With a `source` it joins two columns of that. Without, it is the job's own `rename`. */
  | { kind: 'rename'; source?: string | undefined; from: string; to: string }
  | { kind: 'keepCommon' };

/** What reads differently in a job file and on a command line: a fix, a key that is only named, or words about job files. */
export type Term = Fix | { kind: 'mention'; key: AdvisedKey } | { kind: 'jobOnly'; text: string };

/** A message in pieces. Users' text is only ever in the strings, so it cannot pass for advice. */
export type Wording = (string | Term)[];

export interface Place {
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
export const mention = (key: AdvisedKey): Term => ({ kind: 'mention', key });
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

const BLANKS: Partial<Record<AdvisedKey, string>> = { 'csv.header': 'N', 'csv.footer': 'N', 'csv.nulls': '[...]' };
const scalar = (text: string) => (/^[A-Za-z_][\w-]*$/.test(text) ? text : JSON.stringify(text));

function settingLine({ key, value }: Setting): string {
  const [outer, inner] = key.split('.');
  if (inner) return `${outer}: {${inner}: ${value ?? BLANKS[key] ?? '...'}}`;
  return value === undefined ? key : `${key}: ${value}`;
}

/** A term as a job file has it, such as `"types: {amount: text}"`. */
export function asKey(term: Term): string {
  switch (term.kind) {
    case 'set':
      return `"${settingLine(term)}"`;
    case 'type':
      return `"types: {${scalar(term.column)}: ${scalar(term.type)}}"`;
    case 'rename':
      return `"rename: {${scalar(term.from)}: ${scalar(term.to)}}"`;
    case 'keepCommon':
      return '"keep: common"';
    case 'mention':
      return `"${term.key.split('.').at(-1)}"`;
    case 'jobOnly':
      return term.text;
  }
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

/** The keys that a diagnostic advises to set. */
export const advisedKeys = (found: Diagnostic): AdvisedKey[] =>
  wordingOf(found).flatMap((piece) => (isFix(piece) && piece.kind === 'set' ? [piece.key] : []));

export const advisesOnCsv = (found: Diagnostic): boolean => advisedKeys(found).some((key) => key.startsWith('csv.'));

export const messagesOf = (diagnostics: readonly Diagnostic[]): string[] => diagnostics.map(({ message }) => message);

export const withoutRepeats = (diagnostics: readonly Diagnostic[]): Diagnostic[] => [
  ...new Map(diagnostics.map((each) => [each.message, each])).values(),
];
