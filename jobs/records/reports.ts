import { z } from 'zod';
import type { DDL_ENGINES } from '../choices.ts';
import { definitionSchema } from '../definition/job-schema.ts';
import type { Column } from '../types/column-type.ts';
import { typeName } from '../types/column-type.ts';
import { diagnosticSchema } from './diagnostic-schema.ts';

const columnSchema = z.object({ name: z.string(), type: z.string() });

export const planReportSchema = z
  .object({
    definition: definitionSchema.describe('The job, with its query compiled and its tables looked up'),
    members: z.array(z.string()).describe("The names of the job's sources"),
    columns: z.array(
      columnSchema.extend({
        sources: z
          .array(z.boolean())
          .describe('For each member, whether it has the column. Empty for a column that the job adds'),
        default: z.string().nullable(),
        kept: z.boolean(),
      }),
    ),
    sources: z.array(
      z.object({
        name: z.string(),
        files: z.array(z.string()),
        bytes: z.number(),
        headers: z
          .array(z.object({ columns: z.array(z.string()), files: z.array(z.string()) }))
          .describe('The files, grouped by the columns that they have before any rename'),
      }),
    ),
    partitions: z.number(),
    tree: z.array(z.string()).describe('The logical plan, as indented lines'),
    stages: z
      .array(z.object({ name: z.string(), tasks: z.number(), does: z.string() }))
      .describe('What a run would do now. Empty while there are conflicts'),
    certain: z.boolean().describe('False when CSV types rest on the first rows of each file. A run checks every value'),
    conflicts: z
      .array(diagnosticSchema)
      .describe(
        'The code of each is that of the failure it would cause, or guessed if it rests on a type that is a guess',
      ),
    notices: z.array(diagnosticSchema),
    diagnostics: z.array(diagnosticSchema).describe('The conflicts and then the notices, each with a code of its own'),
  })
  .meta({ id: 'Plan' });
export type PlanReport = z.infer<typeof planReportSchema>;

/** Cells are text, so that no digit is lost on the way. */
export const previewSchema = z.object({
  columns: z.array(columnSchema),
  rows: z.array(z.array(z.string().nullable())).describe('Some rows of the result'),
  extent: z
    .enum(['whole', 'sample', 'none'])
    .describe('What was read: all input; the first rows of each source; or nothing, as a sample would give wrong rows'),
  counts: z.object({ rows: z.number(), badRows: z.number() }).nullable().describe('Null unless all input was read'),
  failures: z.array(diagnosticSchema).describe('What a run would fail on. The rows are then those that are not bad'),
});
export type Preview = z.infer<typeof previewSchema>;

export const sheetViewSchema = z.object({ name: z.string(), hidden: z.boolean() });
export type SheetView = z.infer<typeof sheetViewSchema>;

export const listedDatasetSchema = z.object({ name: z.string(), kind: z.enum(['plain', 'published']) });
export type ListedDataset = z.infer<typeof listedDatasetSchema>;

export const versionViewSchema = z.object({
  number: z.number(),
  createdAt: z.string(),
  job: z.string(),
  run: z.string(),
  rows: z.number(),
  kept: z.boolean().describe('It can be restored'),
  restoredFrom: z.number().nullable(),
});
export type VersionView = z.infer<typeof versionViewSchema>;

export const datasetViewSchema = listedDatasetSchema
  .extend({
    location: z.string(),
    files: z.number(),
    bytes: z.number(),
    rows: z.number().nullable().describe('Null for plain CSV files, whose rows are not counted until they are read'),
    format: z.string(),
    partitionBy: z.array(z.string()).describe('The columns by which a job has put it into folders'),
    version: z.number().nullable(),
    job: z.string().nullable(),
    columns: z.array(columnSchema),
    problems: z.array(z.string()),
    diagnostics: z.array(diagnosticSchema).describe('The problems, as data'),
  })
  .meta({ id: 'Dataset' });
export type DatasetView = z.infer<typeof datasetViewSchema>;

export const namedTypes = (columns: Column[]): Preview['columns'] =>
  columns.map(({ name, type }) => ({ name, type: typeName(type) }));

export const deletedDatasetSchema = z.object({
  name: z.string(),
  left: z.array(z.string()).describe('The files in its folder that no job wrote, which stay'),
});
export type DeletedDataset = z.infer<typeof deletedDatasetSchema>;

export type DdlEngine = (typeof DDL_ENGINES)[number];

export const ddlSchema = z.object({
  statements: z.array(z.string()).describe('To be run one by one, in this order'),
  notices: z.array(z.string()).describe('What the table will not show as the dataset has it'),
  diagnostics: z.array(diagnosticSchema),
});
export type Ddl = z.infer<typeof ddlSchema>;

export const downloadFormatSchema = z.enum(['csv', 'xlsx']);
export type DownloadFormat = z.infer<typeof downloadFormatSchema>;
