import { z } from 'zod';
import { jobOriginSchema } from './job-record.ts';

const scopeSchema = z.strictObject({
  set: jobOriginSchema.shape.set,
  path: jobOriginSchema.shape.file.describe('A file or folder within the set, or nothing for all of it'),
});
export type Scope = z.infer<typeof scopeSchema>;

export const deploymentSchema = z.strictObject({
  jobs: z.array(
    z.strictObject({
      // As text, because JSON.parse would round a long id among the inline rows.
      text: z.string().describe('A recurring job in YAML or JSON, with absolute paths and its variables filled in'),
      origin: jobOriginSchema,
    }),
  ),
  prune: z
    .strictObject({ scopes: z.array(scopeSchema), variables: jobOriginSchema.shape.variables })
    .optional()
    .describe('Delete the other jobs that were applied from there, unless other variables made their names'),
  dryRun: z.boolean().optional(),
});
export type Deployment = z.infer<typeof deploymentSchema>;

const appliedJobSchema = z.object({
  name: z.string(),
  action: z.enum(['create', 'update', 'unchanged', 'delete']),
  changes: z.array(z.string()),
  notices: z.array(z.string()),
});
export type AppliedJob = z.infer<typeof appliedJobSchema>;

export const appliedSchema = z.object({ dryRun: z.boolean(), jobs: z.array(appliedJobSchema) });
export type Applied = z.infer<typeof appliedSchema>;
