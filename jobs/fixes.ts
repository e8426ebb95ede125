import { shellWord } from './wording.ts';

/** The keys of a job that a message may name. A dot leads into a section. `name` is a source's, and `job.name` the job's. */
export const ADVISED_KEYS = [
  'add',
  'badFiles',
  'checks.columns',
  'checks.maxRejected',
  'checks.maxShrink',
  'checks.minRows',
  'checks.notNull',
  'checks.rules',
  'checks.unique',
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
  'dataset',
  'defaults',
  'errorsInto',
  'exclude',
  'expect',
  'fileColumn',
  'files',
  'fromPath',
  'job.name',
  'key',
  'latestBy',
  'match',
  'minFiles',
  'name',
  'nullKeys',
  'operation',
  'optional',
  'orderBy',
  'parallelism',
  'rename',
  'schedule',
  'schedule.after',
  'schedule.cron',
  'sheet',
  'sourceColumn',
  'strict',
  'target.changedFiles',
  'target.compression',
  'target.csv',
  'target.dataset',
  'target.format',
  'target.keepRemoved',
  'target.keepVersions',
  'target.mode',
  'target.partitionBy',
  'ties',
  'time.before',
  'time.column',
  'time.last',
  'timeout',
  'timezone',
  'types',
  'version',
  'where',
] as const;
export type AdvisedKey = (typeof ADVISED_KEYS)[number];

interface KeyChange {
  key: AdvisedKey;
  /** Only this column's entry changes, in a key that lists columns or has an entry for each. */
  column?: string | undefined;
  /** The source to change, where that is not the diagnostic's. */
  source?: string | undefined;
  /** It is meant for a single run, so the job is to go without its schedule. */
  once?: boolean | undefined;
}

/** Without a value, the user has to choose one. */
export interface Setting extends KeyChange {
  kind: 'set';
  value?: string | number | boolean | string[] | undefined;
}

/** Takes a key out of the job or of a source. */
export interface Removal extends KeyChange {
  kind: 'unset';
}

export type JobFix =
  | Setting
  | Removal
  | { kind: 'type'; column: string; type: string }
  /** With a `source` it joins two columns of that. Without, it is the job's own `rename`. */
  | { kind: 'rename'; source?: string | undefined; from: string; to: string }
  | { kind: 'keepCommon' };

export const PERMISSIONS = ['force', 'allowMissing', 'reload', 'overwrite'] as const;

/** Asks again, and allows what was refused. */
export interface Permit {
  kind: 'permit';
  permission: (typeof PERMISSIONS)[number];
  /** The files to reload. */
  glob?: string | undefined;
}

export interface Refill {
  kind: 'backfill';
  job: string;
  from: string;
  before: string;
  all?: boolean | undefined;
}

export const COMMANDS = [
  'datasets delete',
  'datasets import',
  'datasets restore',
  'datasets versions',
  'jobs delete',
  'jobs pause',
  'jobs show',
  'jobs trigger',
] as const;

/** Something to do to a job or a dataset, which is `name`. */
export interface Command {
  kind: 'command';
  command: (typeof COMMANDS)[number];
  name: string;
  /** What follows the name on a command line. */
  rest?: string | undefined;
}

/** What may settle a diagnostic: a change to the job, or something to do. */
export type Fix = JobFix | Permit | Refill | Command;

const BLANKS: Partial<Record<AdvisedKey, string>> = { 'csv.header': 'N', 'csv.footer': 'N', 'csv.nulls': '[...]' };
const scalar = (text: string) => (/^[A-Za-z_][\w-]*$/.test(text) ? text : JSON.stringify(text));

export const lastPartOf = (key: AdvisedKey): string => key.slice(key.indexOf('.') + 1);

function settingLine({ key, value }: Setting): string {
  const [outer, inner] = key.split('.');
  if (outer === 'csv' || outer === 'time' || outer === 'checks')
    return `${outer}: {${inner}: ${value ?? BLANKS[key] ?? '...'}}`;
  const name = key === 'target.changedFiles' ? key : lastPartOf(key);
  return value === undefined ? name : `${name}: ${value}`;
}

function permitFlag({ permission, glob }: Permit): string {
  if (permission === 'allowMissing') return '--allow-missing';
  return glob === undefined ? `--${permission}` : `--${permission} ${shellWord(glob)}`;
}

/** A fix as it is typed into a job file, such as `"types: {amount: text}"`, or on a command line. */
export function asTyped(fix: Fix): string {
  switch (fix.kind) {
    case 'set':
      return `"${settingLine(fix)}"`;
    case 'unset':
      return `"${lastPartOf(fix.key)}"`;
    case 'type':
      return `"types: {${scalar(fix.column)}: ${scalar(fix.type)}}"`;
    case 'rename':
      return `"rename: {${scalar(fix.from)}: ${scalar(fix.to)}}"`;
    case 'keepCommon':
      return '"keep: common"';
    case 'permit':
      return permitFlag(fix);
    case 'backfill':
      return `unionyard jobs backfill ${shellWord(fix.job)} --from ${fix.from} --before ${fix.before}${fix.all ? ' --all' : ''}`;
    case 'command':
      return `"unionyard ${fix.command} ${shellWord(fix.name)}${fix.rest ? ` ${fix.rest}` : ''}"`;
  }
}
