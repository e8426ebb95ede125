import { z } from 'zod';
import { unique } from '../collections.ts';
import { say, setting } from '../diagnostics.ts';
import { LENGTH } from '../time/time-range.ts';
import { listed } from '../wording.ts';
import { refuse } from './invalid-job.ts';

export const DEFAULT_EVERY = '30s';
const MOST_INPUTS = 100;

export const lengthSchema = z.string().regex(LENGTH, 'must be a length such as 30s, 45m or 3h');

const waitForSchema = z.strictObject({
  until: lengthSchema.describe('How long after its fire time a run that still lacks files fails'),
  marker: z.string().min(1).max(200).optional().describe('A file that says that a delivery is whole, such as *.done'),
});
export type WaitFor = z.infer<typeof waitForSchema>;

export const scheduleSchema = z.strictObject({
  cron: z.string().max(200).optional(),
  waitFor: waitForSchema.optional().describe('With cron: start only once every source has its files'),
  after: z
    .array(z.string().min(1).max(200), 'must be a list of jobs, such as [orders, refunds]')
    .min(1)
    .max(MOST_INPUTS)
    .optional()
    .describe('Start when all of these jobs have succeeded, and one of them has published something'),
  onArrival: z
    .union(
      [z.literal(true), z.strictObject({ every: lengthSchema.optional() })],
      'must be true, or such as {every: 30s}',
    )
    .optional()
    .describe("Start when a source's files or version have changed"),
});

/** What starts the runs of a recurring job. */
export type Trigger =
  | { kind: 'cron'; cron: string; waitFor?: WaitFor | undefined }
  | { kind: 'after'; jobs: string[] }
  | { kind: 'arrival'; every: string };

export function toTrigger(schedule: z.infer<typeof scheduleSchema> | undefined): Trigger | undefined {
  if (!schedule) return undefined;
  const { cron, waitFor, after, onArrival } = schedule;
  const stated = (['cron', 'after', 'onArrival'] as const).filter((key) => schedule[key] !== undefined);
  if (stated.length > 1) refuse(`A job starts in one way, and "schedule" has ${listed(stated)}. Keep one.`, 'schedule');
  if (cron !== undefined) return { kind: 'cron', cron, waitFor };
  if (waitFor)
    refuse(say`"waitFor" needs ${setting('schedule.cron')}: the wait begins at a fire time.`, 'schedule', 'waitFor');
  if (after) return { kind: 'after', jobs: unique(after) };
  if (!onArrival) refuse('"schedule" needs "cron", "after" or "onArrival".', 'schedule');
  return { kind: 'arrival', every: (onArrival !== true && onArrival.every) || DEFAULT_EVERY };
}

/** The jobs that this one runs after. */
export const inputsOf = ({ trigger }: { trigger?: Trigger | undefined }): string[] =>
  trigger?.kind === 'after' ? trigger.jobs : [];

export const waitOf = ({ trigger }: { trigger?: Trigger | undefined }): WaitFor | undefined =>
  trigger?.kind === 'cron' ? trigger.waitFor : undefined;
