import { z } from 'zod';
import { definitionSchema } from '../definition/job-schema.ts';
import { diagnosticSchema } from './diagnostic-schema.ts';
import { runSummarySchema, windowSchema } from './run-record.ts';
import { afterCursorSchema, arrivalCursorSchema, holdSchema } from './trigger-records.ts';

export const LEDGER_FORMAT = 2;

/** The version of a job that is not saved. */
export const NO_VERSION = 'none';

export const jobOriginSchema = z.strictObject({
  set: z.string().min(1).max(4096).describe('The repository, or a name that was given to the set'),
  file: z.string().max(4096).describe("The job file's path within the set"),
  variables: z.record(z.string(), z.string()).describe("Those that are part of the job's name"),
});
export type JobOrigin = z.infer<typeof jobOriginSchema>;

/** A recurring job, and its place in its schedule. */
const savedJobSchema = z
  .object({
    name: z.string(),
    definition: definitionSchema,
    paused: z.boolean(),
    cursor: z.iso.datetime().describe('Where the next window starts: the last fire time that has a run'),
    next: z.iso.datetime().nullable().describe('The first fire time that has none. Null without "cron"'),
    upcoming: z.array(z.iso.datetime()).optional().describe('`next`, and the fire times after it'),
    expectedSince: z.iso.datetime().optional().describe('Since when it has had `expect`'),
    since: z.iso.datetime().describe('Where its first window starts'),
    lastWindow: windowSchema.nullable(),
    after: afterCursorSchema.optional().describe('The cursor of a job that runs after others'),
    arrival: arrivalCursorSchema.optional().describe('The cursor of a job that runs on arrival'),
    createdAt: z.string(),
    updatedAt: z.string(),
    createdBy: z.string().optional().describe("A token's name, as are updatedBy and pausedBy"),
    updatedBy: z.string().optional(),
    pausedBy: z.string().optional(),
    origin: jobOriginSchema.optional().describe('Where `apply` last took it from'),
  })
  .meta({ id: 'SavedJob' });
export type SavedJob = z.infer<typeof savedJobSchema>;

export const jobViewSchema = savedJobSchema
  .extend({
    version: z.string().describe('Changes with the definition. A submission can be made to depend on it'),
    dataset: z.string(),
    schedule: z.string().describe('In words'),
    nextRuns: z.array(z.string()),
    heldBy: z.array(holdSchema).describe('What keeps its next run from starting'),
    lastRun: runSummarySchema.nullable().describe('The newest that has succeeded or failed'),
    problems: z
      .array(z.enum(['failed', 'overdue', 'missing windows', 'stale input']))
      .describe('Empty for a healthy job'),
    lastNewRowsAt: z.string().nullable(),
    overdueSince: z.string().nullable(),
    windowed: z.boolean().describe('It uses "last: period", and can be backfilled'),
  })
  .meta({ id: 'Job' });
export type JobView = z.infer<typeof jobViewSchema>;

export const jobDetailSchema = jobViewSchema.extend({
  held: z.array(windowSchema).describe('The stretches of time that the target holds'),
  missing: z.array(windowSchema).describe('The stretches of time that the target lacks'),
  windowSchedule: z
    .object({ cron: z.string(), timezone: z.string() })
    .nullable()
    .describe('What makes its windows: its own schedule, or that at the head of its chain'),
});
export type JobDetail = z.infer<typeof jobDetailSchema>;

export const exportSchema = z.object({ format: z.int(), jobs: z.array(savedJobSchema) });
export type JobsExport = z.infer<typeof exportSchema>;

export const submissionSchema = z.object({
  run: runSummarySchema.nullable().describe('The run of a one-time job'),
  job: jobViewSchema.nullable().describe('A recurring job, as saved'),
  changes: z
    .array(z.string())
    .nullable()
    .describe('What differs from the job as it was saved before; null for a new one'),
  notices: z.array(z.string()),
  diagnostics: z.array(diagnosticSchema).describe('The notices, each with its code and its fix'),
});
export type Submission = z.infer<typeof submissionSchema>;

export const backfillSchema = z.strictObject({
  from: z.string(),
  before: z.string(),
  all: z.boolean().optional().describe('Also run the windows that are already published'),
  dryRun: z.boolean().optional(),
  allowMissing: z.boolean().optional(),
  force: z.boolean().optional(),
});
export type Backfill = z.infer<typeof backfillSchema>;

export const backfilledSchema = z.object({ windows: z.array(windowSchema), runs: z.array(runSummarySchema) });
export type Backfilled = z.infer<typeof backfilledSchema>;

export const workerSchema = z.object({
  id: z.string(),
  cores: z.number(),
  startedAt: z.string(),
  seenAt: z.string(),
  runs: z.array(z.string()).describe('The runs that it coordinates'),
  tasks: z.array(z.object({ run: z.string(), id: z.string() })),
});
export type WorkerRecord = z.infer<typeof workerSchema>;

export const logEntrySchema = z.object({
  time: z.string(),
  level: z.enum(['info', 'warn', 'error']),
  message: z.string(),
  task: z.string().optional(),
});
export type LogEntry = z.infer<typeof logEntrySchema>;
