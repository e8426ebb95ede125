import { z } from 'zod';

/** The keys of a query for one page of a dataset's files, parts or partition folders. */
export const pageKeys = {
  cursor: z.string().max(8192).optional().describe('The "next" of the previous page'),
  limit: z.coerce.number('must be a whole number').int().min(1).max(10_000).optional(),
};
