import { z } from 'zod';

export const jobLinksSchema = z
  .object({
    job: z.string(),
    reads: z.array(z.string()).describe('The datasets that it reads: by name, as a table or by a path'),
    paths: z.array(z.string()).describe('Its paths that lead to no dataset'),
    writes: z.string(),
    errorsInto: z.string().nullable(),
    after: z.array(z.string()).describe('The jobs that it runs after'),
  })
  .meta({ id: 'JobLinks' });
export type JobLinks = z.infer<typeof jobLinksSchema>;

export type Inputs = Pick<JobLinks, 'reads' | 'paths'>;

/** What a job does with a dataset, in words that follow the job's name. */
export type Usage = 'writes it' | 'puts its bad rows there' | 'reads it';

export function usageOf(links: Pick<JobLinks, 'reads' | 'writes' | 'errorsInto'>, dataset: string): Usage | undefined {
  if (links.writes === dataset) return 'writes it';
  if (links.errorsInto === dataset) return 'puts its bad rows there';
  return links.reads.includes(dataset) ? 'reads it' : undefined;
}
