import { z } from 'zod';
import { windowSchema } from './run-record.ts';

export const holdSchema = z.object({
  job: z.string().nullable().describe('The job that holds it up, if one does'),
  reason: z.string(),
});
export type Hold = z.infer<typeof holdSchema>;

const successSchema = z.object({
  run: z.string(),
  version: z.number().nullable().describe("Of the job's target, after that run"),
  publishedBy: z.string().nullable().describe("The job's last run that had published a version by then"),
});
export type Success = z.infer<typeof successSchema>;

const handoverSchema = z.object({ job: z.string(), run: z.string(), window: windowSchema });
/** A window that a run has passed on. */
export type Handover = z.infer<typeof handoverSchema>;

export const afterCursorSchema = z.object({
  taken: z
    .array(successSchema.extend({ job: z.string() }))
    .describe('The last success of each input that is dealt with'),
  pending: z.array(handoverSchema).describe('Windows that were passed on, and have no run yet'),
  lacking: z
    .array(z.object({ job: z.string(), window: windowSchema }))
    .describe('The latest windows that were passed on by one input, and that another lacks'),
  dueAt: z.string().optional().describe('Since when only runs that are under way keep the next one from starting'),
  heldBy: z.array(holdSchema),
});
export type AfterCursor = z.infer<typeof afterCursorSchema>;

const fingerprintsSchema = z.array(z.object({ source: z.string(), digest: z.string() }));
export type Fingerprints = z.infer<typeof fingerprintsSchema>;

export const arrivalCursorSchema = z.object({
  runs: z.int().describe('How many runs arrivals have started'),
  taken: fingerprintsSchema.describe('The sources as they were when the last one was started'),
  changing: z
    .object({ since: z.string(), seen: fingerprintsSchema })
    .optional()
    .describe('A change that has been seen, and may still be going on'),
  heldBy: z.array(holdSchema),
});
export type ArrivalCursor = z.infer<typeof arrivalCursorSchema>;

/** What a look at a job's sources has found. No data file is opened for it. */
export interface SourcesProbe {
  fingerprints: Fingerprints;
  isEmpty: boolean;
  /** What has yet to come, in sentences. */
  lacks: string[];
  /** What is wrong with the files that have come, so that a run would fail. */
  faults: string[];
}

/** When some sources are next looked at. All schedulers go by it, so more of them make no more requests. */
export interface Poll {
  key: string;
  dueAt: string;
}
