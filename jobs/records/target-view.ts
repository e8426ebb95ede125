import { z } from 'zod';
import { targetSchema } from '../definition/job-schema.ts';

const writerSchema = z.object({
  job: z.string(),
  writes: z.enum(['replace', 'append', 'merge', 'errorsInto']),
});
export type Writer = z.infer<typeof writerSchema>;

const heldSchema = z.object({
  rows: z.number(),
  jobs: z.array(z.string()).describe('The jobs, recurring or not, whose batches it holds'),
  columns: z.array(z.string()),
  target: targetSchema
    .omit({ workspace: true, collection: true, dataset: true, changedFiles: true })
    .describe('The keys of a target that writes it as it is written now'),
  key: z.array(z.string()).optional().describe('Of a merged dataset, as is `latestBy`'),
  latestBy: z.string().optional(),
});
export type Held = z.infer<typeof heldSchema>;

/** What the author of a job must know before making a dataset its target. */
export const targetViewSchema = z.object({
  writers: z.array(writerSchema).describe('The recurring jobs that write it, whether or not they have run'),
  running: z.array(z.string()).describe('Other jobs, whose runs are about to write it'),
  held: heldSchema.nullable().describe('Null until a job has published it'),
});
export type TargetView = z.infer<typeof targetViewSchema>;
