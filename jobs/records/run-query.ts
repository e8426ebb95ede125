import { z } from 'zod';
import { STATUSES } from '../choices.ts';
import { instantOf, isInstant, iso, LENGTH, shifted } from '../time/time-range.ts';
import { runSummarySchema } from './run-record.ts';

const time = z
  .string()
  .refine(
    (text) => isInstant(text) || LENGTH.test(text),
    'must be a time such as 2026-03-14T08:00Z, or an age such as 24h',
  );

export const runQuerySchema = z.strictObject({
  job: z.string().optional(),
  status: z.enum(STATUSES).optional(),
  dataset: z.string().optional(),
  since: time.optional().describe('Recorded at or after this time, or within this age'),
  before: time.optional(),
  cursor: z
    .string()
    .max(300)
    .regex(/^\d{4}-.+\|.+\|/, 'must be what the previous page gave')
    .optional()
    .describe('The "next" of the previous page'),
  limit: z.coerce.number('must be a whole number').int().min(1).max(1000).optional(),
});
export type RunQuery = z.infer<typeof runQuerySchema>;

export const runPageSchema = z.object({ runs: z.array(runSummarySchema), next: z.string().nullable() });
export type RunPage = z.infer<typeof runPageSchema>;

export function boundOf(text: string | undefined, now: number): string | undefined {
  return text === undefined ? undefined : iso(LENGTH.test(text) ? shifted(now, text, -1) : instantOf(text, 'UTC'));
}
