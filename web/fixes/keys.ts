import { literalOfNumber } from '../../jobs/definition/literal.ts';
import type { AdvisedKey } from '../../jobs/fixes.ts';
import { TYPE_NAMES } from '../../jobs/types/column-type.ts';

export interface KeyField {
  /** What the page calls the key. */
  label: string;
  /** How what is typed is read. Without this, it is text. */
  takes?: 'number' | 'list';
  /** It has an entry for each column. */
  perColumn?: true;
  suggestions?: readonly string[];
  /** The words of the button for a value that needs no choosing. */
  values?: Record<string, string>;
  /** A value that is advised is only an example, so another can be chosen. */
  orAnother?: true;
  /** It can be changed, but not cleared. */
  isNeeded?: true;
  /** The words of the button that takes the key out. */
  without?: string;
}

export const TYPE_SUGGESTIONS = TYPE_NAMES.map((name) => name.replace('p,s', '18,2'));

export const KEYS: Record<AdvisedKey, KeyField> = {
  add: { label: 'Computed column', perColumn: true },
  badFiles: { label: 'Bad files', values: { setAside: 'Set bad files aside' }, without: 'Fail on bad files' },
  'checks.columns': { label: 'Fixed columns', without: 'Let the columns change' },
  'checks.maxRejected': { label: 'Most bad rows', takes: 'number', suggestions: ['1%', '5%', '100%'] },
  'checks.maxShrink': { label: 'Most rows lost', takes: 'number', suggestions: ['10%', '50%', '100%'] },
  'checks.minRows': { label: 'Fewest rows', takes: 'number', values: { 0: 'Allow an empty result' } },
  'checks.notNull': { label: 'Never null', takes: 'list' },
  'checks.rules': { label: 'Rule', perColumn: true },
  'checks.unique': { label: 'Unique columns', takes: 'list' },
  columns: { label: 'Selected columns', takes: 'list' },
  'csv.comment': { label: 'Comment mark', suggestions: ['#', '//'] },
  'csv.dateFormat': {
    label: 'Date format',
    suggestions: ['%d/%m/%Y', '%m/%d/%Y', '%d.%m.%Y', '%d-%m-%Y', '%m-%d-%Y', '%d/%m/%y', '%m/%d/%y'],
  },
  'csv.decimal': { label: 'Decimal mark', suggestions: [',', '.'] },
  'csv.delimiter': { label: 'Delimiter', suggestions: [',', ';', 'tab', '|'] },
  'csv.encoding': {
    label: 'Encoding',
    orAnother: true,
    suggestions: ['utf-8', 'windows-1252', 'windows-1250', 'shift_jis', 'gb18030'],
  },
  'csv.escape': { label: 'Escape', values: { backslash: 'Backslash escapes' } },
  'csv.footer': { label: 'Footer lines', takes: 'number' },
  'csv.header': {
    label: 'Header line',
    takes: 'number',
    values: { false: 'No header', true: 'Header in the first row' },
  },
  'csv.nulls': { label: 'Cells that mean null' },
  'csv.quotes': { label: 'Quotes', values: { false: 'Quotes as plain text', true: 'Quotes as written' } },
  'csv.shortRows': { label: 'Short rows', values: { pad: 'Pad short rows' } },
  dataset: { label: 'Dataset', isNeeded: true, orAnother: true },
  defaults: { label: 'Default value', perColumn: true },
  errorsInto: { label: 'Set bad rows aside', without: 'Fail on bad rows' },
  exclude: { label: 'Left-out columns' },
  expect: { label: 'Expect new rows' },
  fileColumn: { label: 'File column', suggestions: ['file'] },
  files: { label: 'Only these files', suggestions: ['**/*.csv', '*.zip/**/*.csv'] },
  fromPath: { label: 'Path pattern' },
  'job.name': { label: 'Job name', isNeeded: true },
  key: { label: 'Key', isNeeded: true, takes: 'list' },
  latestBy: { label: 'Latest by' },
  match: { label: 'Match by', values: { nameIgnoreCase: 'Match names in any case' } },
  minFiles: { label: 'Fewest files', takes: 'number' },
  name: { label: 'Source name' },
  nullKeys: { label: 'Null keys', values: { keep: 'Keep rows with a null key' } },
  operation: { label: 'Operation', without: 'Go back to a plain union' },
  optional: { label: 'Optional', values: { true: 'Optional source' } },
  orderBy: { label: 'Order', takes: 'list' },
  parallelism: { label: 'Parallelism', takes: 'number' },
  rename: { label: 'Rename', perColumn: true },
  schedule: { label: 'Schedule' },
  'schedule.after': { label: 'Run after', isNeeded: true, takes: 'list' },
  'schedule.cron': { label: 'Cron', isNeeded: true, suggestions: ['0 2 * * *', '0 * * * *'] },
  sheet: { label: 'Sheet', orAnother: true, values: { '*': 'All sheets' } },
  sourceColumn: { label: 'Source column', without: 'No source column' },
  strict: { label: 'Strict', without: 'Allow differences' },
  'target.changedFiles': {
    label: 'Changed files',
    values: { replace: 'Replace their earlier rows', add: 'Add as a new delivery' },
  },
  'target.compression': { label: 'Compression', suggestions: ['snappy', 'zstd', 'gzip'] },
  'target.csv': { label: 'CSV options' },
  'target.dataset': { label: 'Target dataset', isNeeded: true },
  'target.format': { label: 'Format', suggestions: ['parquet', 'csv', 'delta'] },
  'target.keepRemoved': { label: 'Keep removed parts' },
  'target.keepVersions': { label: 'Versions to keep', takes: 'number' },
  'target.mode': {
    label: 'Write mode',
    values: { replace: 'Replace the rows', append: 'Append to the rows', merge: 'Merge by key' },
  },
  'target.partitionBy': { label: 'Partition by', takes: 'list' },
  ties: { label: 'On a tie' },
  'time.before': { label: 'Before' },
  'time.column': { label: 'Time column', isNeeded: true },
  'time.last': { label: 'Time interval', values: { period: 'The period of each run' } },
  timeout: { label: 'Time limit', suggestions: ['12h', '1d'] },
  timezone: { label: 'Time zone' },
  types: { label: 'Type', perColumn: true, suggestions: TYPE_SUGGESTIONS },
  version: { label: 'Version', takes: 'number', without: 'Read the current version' },
  where: { label: 'Filter' },
};

export function readValue(key: AdvisedKey, text: string): string | number | string[] {
  const { takes } = KEYS[key];
  if (takes === 'list') return text.split(',').flatMap((name) => name.trim() || []);
  const number = literalOfNumber(text.trim());
  return takes === 'number' && typeof number === 'number' ? number : text;
}
