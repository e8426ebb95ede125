import { z } from 'zod';
import { COMPRESSIONS, DIALECTS } from '../choices.ts';
import { isZone, LENGTH } from '../time/time-range.ts';
import { checksSchema } from './checks-schema.ts';
import { datasetNameSchema, segmentSchema } from './dataset-name.ts';
import {
  columnName,
  csvSchema,
  dateFormat,
  decimalMark,
  delimiter,
  shapingKeys,
  sourceSchema,
  unionKeys,
} from './source-schema.ts';
import { scheduleSchema } from './trigger.ts';

export const FORMATS = ['parquet', 'csv', 'delta'] as const;
/** Of a file. A Delta table is a layout of Parquet files. */
export type Format = Exclude<(typeof FORMATS)[number], 'delta'>;

export type OutputCompression = (typeof COMPRESSIONS)[number];

const csvOutputSchema = z.strictObject({
  delimiter: delimiter.optional(),
  decimal: decimalMark.optional(),
  bom: z.boolean().optional().describe('Start with a byte order mark and write times as spreadsheets read them'),
  dateFormat: dateFormat
    .refine(
      (format) => !/%-?[^YmdbB]/.test(format),
      'may hold only %Y, %m, %d, %b and %B here; the time of day follows by itself',
    )
    .optional(),
});
export type CsvOutput = z.infer<typeof csvOutputSchema>;

export const targetSchema = z.strictObject({
  workspace: segmentSchema,
  collection: segmentSchema,
  dataset: segmentSchema,
  format: z.enum(FORMATS).optional(),
  compression: z.enum(COMPRESSIONS).optional().describe('Of every part: snappy or zstd, and for CSV gzip'),
  mode: z.enum(['replace', 'append', 'merge']).optional(),
  partitionBy: z
    .array(columnName)
    .max(8)
    .optional()
    .describe('Write a key=value folder for each value of these columns'),
  keepVersions: z.int().min(1).max(1000).optional(),
  keepRemoved: z
    .string()
    .regex(/^[1-9]\d{0,3}[smhdw]$/, 'must be a length such as 12h, 7d or 4w')
    .optional()
    .describe('How long a Delta table keeps the parts that a version has removed'),
  changedFiles: z
    .enum(['replace', 'add'])
    .optional()
    .describe('What a change to a file that was already appended means'),
  csv: csvOutputSchema.optional(),
});

const jobNameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}][^\p{C}/\\]{0,199}$/u,
    'must start with a letter or digit, hold no slash and have at most 200 characters',
  );

export const definitionSchema = z
  .strictObject({
    name: jobNameSchema.optional(),
    sources: z.array(sourceSchema).min(1).optional(),
    query: z.string().min(1).optional(),
    dialect: z.enum(DIALECTS).optional(),
    in: z
      .string()
      .min(1)
      .optional()
      .describe('Where tables are looked up: workspace/collection, or a folder (./, / or s3://)'),
    csv: csvSchema.optional().describe("How the CSV files of a query's tables are read"),
    ...unionKeys,
    ...shapingKeys,
    fileColumn: columnName.optional().describe("Adds a last column that holds the row's file"),
    orderBy: z
      .union([z.literal('none'), z.array(columnName).min(1)], 'must be "none" or a list such as [day desc, id]')
      .optional(),
    errorsInto: datasetNameSchema.optional().describe('A dataset for bad rows'),
    badFiles: z
      .literal('setAside')
      .optional()
      .describe('Record a file that cannot be read in errorsInto, and go on with the others'),
    checks: checksSchema.optional().describe('What must hold before a run publishes'),
    target: targetSchema.partial({ workspace: true, collection: true, dataset: true }).optional(),
    schedule: scheduleSchema.optional(),
    expect: z
      .strictObject({ newRowsEvery: z.string().regex(LENGTH, 'must be a length such as 90m, 26h or 8d') })
      .optional()
      .describe('A recurring job is overdue when no run has added rows for this long'),
    timezone: z.string().refine(isZone, 'must be a time zone such as Europe/Berlin or UTC').optional(),
    parallelism: z.int().min(1).max(1000).optional(),
    cores: z.int().min(1).max(10_000).optional(),
    timeout: z
      .string()
      .regex(LENGTH, 'must be a length such as 90s, 45m or 6h')
      .optional()
      .describe('The time limit of a run'),
    retries: z.int().min(0).max(20).optional().describe('How often a run is tried again after a passing fault'),
  })
  .meta({ id: 'JobDefinition' });

/** A job as its author wrote it. */
export type Definition = z.infer<typeof definitionSchema>;
