import { z } from 'zod';
import { isDateFormat, overlap, statedFormats } from '../cells/date-formats.ts';
import { KEEPS, MATCHES, OPERATIONS } from '../choices.ts';
import { LIMITS } from '../limits.ts';
import { faultInPathPattern } from '../time/path-pattern.ts';
import { isInstant, ROLLING } from '../time/time-range.ts';
import { parseType, TYPE_NAMES } from '../types/column-type.ts';
import { datasetNameSchema } from './dataset-name.ts';

export const columnName = z.string().min(1).max(1000);

/** `{number: "…"}` carries a number that JSON would round. The job file's reader writes it by itself. */
const literal = z.union(
  [
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.strictObject({ number: z.string().regex(/^-?[\d.]+(e[+-]?\d+)?$/i) }),
  ],
  'must be text, a number, true, false or null',
);
export type Literal = z.infer<typeof literal>;

const typeNames = z.record(
  columnName,
  z
    .string()
    .refine((name) => parseType(name) !== undefined, `must be one of ${TYPE_NAMES.join(', ')}, with p at most 38`),
);

export const delimiter = z
  .string()
  .regex(/^(?:tab|\\t|[^"\r\n\w\u0080-\uffff])$/, 'must be one punctuation character, or "tab"');
export const decimalMark = z.enum(['.', ',']);
export const dateFormat = z
  .string()
  .max(60)
  .refine(
    isDateFormat,
    'must hold a year (%Y, %y), a month (%m, %b, %B) and a day (%d), and may hold %H %I %M %S %f %p %z',
  );

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

export const csvSchema = z.strictObject({
  delimiter: delimiter.optional(),
  encoding: z.string().refine(isEncoding, 'must be an encoding such as utf-8, windows-1252 or shift_jis').optional(),
  dateFormat: z
    .union([dateFormat, z.array(dateFormat).min(1).max(20)])
    .refine((stated) => !overlap(statedFormats(stated)), 'has two formats that would read one date in two ways')
    .optional()
    .describe('One format, or several that are tried in order'),
  header: z.union([z.boolean(), z.int().min(1).max(10_000)], 'must be true, false or a line number').optional(),
  decimal: decimalMark.optional(),
  nulls: z.array(z.string()).max(100).optional().describe('Cells that mean null, in every column'),
  quotes: z
    .boolean()
    .optional()
    .describe('false: quotes are ordinary characters. true: they are meant, whatever they enclose'),
  escape: z
    .literal('backslash')
    .optional()
    .describe('A backslash stands before a quote within quotes, as Spark writes'),
  shortRows: z.literal('pad').optional().describe('Cells that are missing at the end of a row are null'),
  comment: z
    .string()
    .regex(/^[^"\r\n]{1,10}$/, 'must be a few characters, such as "#"')
    .optional()
    .describe('Lines that start with this are passed over'),
  footer: z
    .int()
    .min(0)
    .max(1000)
    .optional()
    .describe('This many lines at the end, not counting empty ones, are passed over'),
});
export type CsvOptions = z.infer<typeof csvSchema>;

const instant = z.string().refine(isInstant, 'must be a date or time such as 2026-03-14 or 2026-03-14T08:00:00Z');

const timeSchema = z
  .strictObject({
    column: columnName
      .optional()
      .describe('Filter rows by this column. Without it, files are picked by the date in their path'),
    from: instant.optional(),
    before: instant.optional(),
    last: z.string().regex(ROLLING, 'must be "period" or a length such as 90m, 24h, 30d, 2w or 3mo').optional(),
  })
  .refine(
    ({ from, before, last }) => (last === undefined) !== (from === undefined && before === undefined),
    'needs either "last", or "from" and/or "before"',
  );

/** The keys that say how sources combine. The job has them, and so does a nested union. */
export const unionKeys = {
  operation: z.enum(OPERATIONS).optional(),
  key: z.array(columnName).min(1).optional().describe('The columns that identify a row'),
  latestBy: columnName.optional().describe('Of the rows of one key, the one with the greatest value here wins'),
  ties: z.enum(['last', 'first']).optional().describe('Which row of a key wins where latestBy does not decide'),
  nullKeys: z.literal('keep').optional().describe('A null in a key is a value like any other, and no bad row'),
  match: z.enum(MATCHES).optional(),
  keep: z.enum(KEEPS).optional(),
  strict: z.boolean().optional().describe('Refuse any difference in names, order or types'),
  types: typeNames.optional(),
  defaults: z.record(columnName, literal).optional().describe('Fills a column that a source lacks'),
  sourceColumn: columnName.optional().describe("Adds a first column that holds the source's name"),
};

/** The keys that shape columns. The job has them too, for all of its sources. */
export const shapingKeys = {
  rename: z
    .record(columnName, columnName)
    .optional()
    .describe('{old: new}, file by file, so several old names may lead to one new name'),
  add: z
    .record(columnName, literal)
    .refine((add) => Object.keys(add).length <= LIMITS.addedColumns, `may have at most ${LIMITS.addedColumns} entries`)
    .optional()
    .describe('{name: expression}, in order. A name that exists is replaced'),
};

const fromPath = z
  .string()
  .max(500)
  .superRefine((pattern, context) => {
    const message = faultInPathPattern(pattern);
    if (message) context.addIssue({ code: 'custom', message });
  });

const staysWithin = (path: string) => !path.startsWith('/') && !path.split('/').includes('..');

const ownKeys = z.strictObject({
  dataset: datasetNameSchema.optional(),
  version: z
    .union([z.int().min(1), z.literal('previous')], 'must be the number of a version, or "previous"')
    .optional()
    .describe('Reads this version of the dataset, and not its current one'),
  files: z
    .string()
    .min(1)
    .max(1000)
    .refine(staysWithin, 'must be a path within the dataset, such as *.csv')
    .optional()
    .describe("Reads only these of the dataset's files: a file, folder or glob within it"),
  path: z.string().min(1).max(4096).optional().describe('A file, folder or glob, local or s3://'),
  table: z
    .string()
    .min(1)
    .max(1000)
    .optional()
    .describe('A name, or a pattern with *, looked up under the job\'s "in"'),
  rows: z.array(z.record(columnName, literal)).optional(),
  name: z.string().min(1).max(200).optional(),
  optional: z.boolean().optional(),
  minFiles: z.int().min(1).optional(),
  stableFor: z
    .string()
    .regex(/^\d{1,5}[smh]$/, 'must be a length such as 0s, 30s or 5m')
    .optional()
    .describe('How long a file on a disk must have been unchanged, where a run waits for that'),
  fromPath: fromPath
    .optional()
    .describe("A pattern for the end of a file's path, in which {name} and {name:%Y%m%d} add columns"),
  sheet: z
    .union([z.string().min(1).max(200), z.int().min(1)], 'must be the name of a sheet, its number from 1, or "*"')
    .optional()
    .describe('Which sheet of a workbook to read: a name, a number from 1, or "*" for every visible one'),
  columns: z.array(columnName).min(1).optional(),
  exclude: z.array(columnName).optional(),
  ...shapingKeys,
  time: timeSchema.optional(),
  where: z.string().min(1).optional(),
  summarize: z
    .strictObject({ by: z.array(columnName).optional(), values: z.record(columnName, z.string()).optional() })
    .refine(({ by = [], values = {} }) => by.length + Object.keys(values).length > 0, 'needs "by" or "values"')
    .optional(),
  csv: csvSchema.optional(),
  ...unionKeys,
});

export interface Source extends z.infer<typeof ownKeys> {
  sources?: Source[] | undefined;
}

const KINDS = ['dataset', 'path', 'table', 'rows', 'sources'] as const;

export const sourceSchema: z.ZodType<Source, Source> = ownKeys
  .extend({ sources: z.lazy(() => z.array(sourceSchema).min(1)).optional() })
  .superRefine((source, context) => {
    const refuse = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
    if (KINDS.filter((kind) => source[kind] !== undefined).length !== 1) {
      refuse('needs exactly one of "dataset", "path", "table", "rows" and "sources"');
    }
    for (const key of ['version', 'files'] as const) {
      if (source[key] !== undefined && source.dataset === undefined) refuse('applies only to a "dataset"', key);
    }
    if (source.files !== undefined && source.version !== undefined) refuse('cannot stand beside "version"', 'files');
    if (source.columns && source.exclude) refuse('cannot stand beside "columns"', 'exclude');
    for (const key of [
      'operation',
      'key',
      'latestBy',
      'ties',
      'nullKeys',
      'match',
      'keep',
      'strict',
      'defaults',
      'sourceColumn',
    ] as const) {
      if (source[key] !== undefined && !source.sources)
        refuse('belongs to the job or to a nested union, not to one source', key);
    }
    if (source.rows || source.sources) {
      for (const key of ['csv', 'fromPath', 'minFiles', 'optional', 'sheet', 'stableFor'] as const) {
        if (source[key] !== undefined) refuse('applies only to a source that has files', key);
      }
      if (source.time && !source.time.column)
        refuse('needs a "column" here, since this source has no files to pick', 'time');
    }
  })
  .meta({ id: 'Source' });
