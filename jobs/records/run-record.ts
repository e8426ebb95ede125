import { z } from 'zod';
import { STATUSES } from '../choices.ts';
import { definitionSchema } from '../definition/job-schema.ts';
import { count, withCommas } from '../wording.ts';
import { badFileSchema, checkResultSchema } from './check-result.ts';
import { diagnosticSchema } from './diagnostic-schema.ts';
import { type Loaded, loadedSchema } from './input-files.ts';

export type Status = (typeof STATUSES)[number];
/** An open run has its job's turn, or stands in line for it. One that waits for its files does neither. */
export const isOpen = (status: Status): boolean => status === 'queued' || status === 'running';
export const isFinished = (status: Status): boolean => status !== 'waiting' && !isOpen(status);

export const windowSchema = z.object({ from: z.string(), before: z.string() });
export const failureSchema = z.object({ code: z.string(), message: z.string() });

const receiptSchema = z.object({
  name: z.string(),
  files: z.number(),
  read: z.number(),
  filtered: z.number(),
  rejected: z.number(),
});
export type Receipt = z.infer<typeof receiptSchema>;

const taskSchema = z.object({
  id: z.string(),
  stage: z.string(),
  status: z.enum(['running', 'succeeded', 'failed', 'stopped']),
  worker: z.string().nullable(),
  attempts: z.number(),
  threads: z.number(),
  startedAt: z.string(),
  finishedAt: z.string().nullable(),
  rows: z.number().nullable(),
  method: z
    .enum(['engine', 'splice', 'convert'])
    .nullable()
    .describe(
      'splice: column chunks were copied without being decoded. convert: cells were written straight to the part',
    ),
});
export type TaskRecord = z.infer<typeof taskSchema>;

const stageSchema = z.object({
  name: z.string(),
  tasks: z.number(),
  done: z.number(),
  startedAt: z.string(),
  finishedAt: z.string().nullable(),
});
export type StageRecord = z.infer<typeof stageSchema>;

const mergedSchema = z.object({
  inserted: z.number().describe('Rows with a key that the dataset did not hold'),
  updated: z.number().describe('Rows that took the place of one in the dataset'),
  ignored: z.number().describe('Rows that lost to a later one, in the dataset or in the same run'),
  deleted: z.number().describe("The dataset's rows that went otherwise: repeats of a key, and those of reloaded files"),
});
export type Merged = z.infer<typeof mergedSchema>;
export const NOTHING_MERGED: Merged = { inserted: 0, updated: 0, ignored: 0, deleted: 0 };

const newsSchema = z.object({
  rows: z.number().describe('The rows that came from new or changed input'),
  rejected: z.number().describe('The bad rows that no earlier run had found'),
  badFiles: z.number().describe('The files that no earlier run had set aside'),
  firstBadFiles: z.array(z.string()),
});
export type News = z.infer<typeof newsSchema>;
export const NO_NEWS: News = { rows: 0, rejected: 0, badFiles: 0, firstBadFiles: [] };

const outcomeSchema = z.object({
  rows: z.number().nullable().describe('The rows that this run gave. When appending, the dataset holds more'),
  removed: z.number().describe('The rows that the operation took away or summarized'),
  merged: mergedSchema.optional().describe('In the mode merge: `rows` is inserted + updated + ignored'),
  sources: z.array(receiptSchema),
  partitions: z.object({ total: z.number(), done: z.number(), reused: z.number(), spliced: z.number() }),
  location: z.string().nullable(),
  version: z.number().nullable(),
  checks: z.array(checkResultSchema).optional().describe('The result of each check, once the run has come that far'),
  badFiles: z.array(badFileSchema).optional().describe('The files that cannot be read and are set aside, up to 1,000'),
  news: newsSchema.optional().describe('What it has met for the first time'),
  notices: z.array(z.string()),
  diagnostics: z
    .array(diagnosticSchema)
    .optional()
    .describe('The error, if any, and the notices, as data. Records of 0.1.0 have none'),
});

/** What a run has come to. */
export type Outcome = z.infer<typeof outcomeSchema> & { loaded?: Loaded | undefined };

export const runSummarySchema = z
  .object({
    id: z.string(),
    job: z.string(),
    status: z.enum(STATUSES),
    scheduledAt: z.string(),
    window: windowSchema.nullable(),
    ...outcomeSchema.shape,
    error: failureSchema.nullable(),
    dataset: z.string(),
    trigger: z
      .enum(['submit', 'schedule', 'manual', 'backfill', 'retry', 'after', 'arrival'])
      .describe('Why it started'),
    causedBy: z
      .object({
        runs: z
          .array(z.object({ job: z.string(), run: z.string() }))
          .optional()
          .describe('Those that it follows'),
        sources: z.array(z.string()).optional().describe('Those that had changed'),
      })
      .optional(),
    requestedBy: z.string().optional().describe('The name of the token that asked for it, if one did'),
    retryOf: z.string().nullable(),
    previousSuccess: z.string().optional().describe("Of a run that has succeeded: the job's last one that did before"),
    reason: z.string().nullable().describe('Why it was skipped, or what it waits for'),
    stage: stageSchema.optional().describe('What it is doing, while it is running'),
    attempt: z.number(),
    worker: z.string().nullable(),
    createdAt: z.string(),
    startedAt: z.string().nullable(),
    finishedAt: z.string().nullable(),
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof runSummarySchema>;

export const permissionsSchema = z.object({
  allowMissing: z.boolean().optional().describe('Replace appended rows although some of their input files are gone'),
  force: z
    .boolean()
    .optional()
    .describe(
      "Let an older time replace a newer one, a recurring job discard another's rows, or a merge change its key",
    ),
  reload: z.string().min(1).max(4096).optional().describe('Read the appended files that fit this glob again'),
});
export type Permissions = z.infer<typeof permissionsSchema>;

export const runSchema = runSummarySchema
  .extend({
    definition: definitionSchema,
    permissions: permissionsSchema,
    stages: z.array(stageSchema),
    tasks: z.array(taskSchema),
    loaded: loadedSchema.optional().describe('The input files that it has put into its dataset'),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof runSchema>;

export const NO_OUTCOME: Outcome = {
  rows: null,
  removed: 0,
  sources: [],
  partitions: { total: 0, done: 0, reused: 0, spliced: 0 },
  location: null,
  version: null,
  notices: [],
  diagnostics: [],
};

export type RunSeed = Pick<
  Run,
  'id' | 'job' | 'dataset' | 'definition' | 'trigger' | 'scheduledAt' | 'window' | 'createdAt'
> &
  Partial<Run>;

export function newRun({ id, job, scheduledAt, window, ...rest }: RunSeed): Run {
  const blank = { retryOf: null, reason: null, attempt: 0, worker: null, startedAt: null, finishedAt: null };
  return {
    id,
    job,
    status: 'queued',
    scheduledAt,
    window,
    ...NO_OUTCOME,
    error: null,
    ...blank,
    permissions: {},
    stages: [],
    tasks: [],
    ...rest,
  };
}

/** Whether any attempt has come as far as its commit. */
export const isPublishing = ({ stages }: Pick<Run, 'stages'>): boolean => stages.some(({ name }) => name === 'publish');

export function summaryOf({ definition, permissions, stages, tasks, loaded, ...summary }: Run): RunSummary {
  return { ...summary, stage: summary.status === 'running' ? stages.at(-1) : undefined };
}

export function stageInWords(stage: StageRecord | undefined): string {
  if (!stage) return 'Starting';
  const progress = stage.tasks > 0 ? `: ${withCommas(stage.done)} of ${count(stage.tasks, 'task')}` : '';
  return `Stage ${stage.name}${progress}`;
}
