import { z } from 'zod';

export const PARTS_PER_PAGE = 1000;

export const partQuerySchema = z.strictObject({
  cursor: z.string().max(8192).optional().describe('The "next" of the previous page'),
  limit: z.coerce.number('must be a whole number').int().min(1).max(10_000).optional(),
});
export type PartQuery = z.infer<typeof partQuerySchema>;

const size = { rows: z.number(), bytes: z.number() };
const paging = { version: z.number(), total: z.number().describe('On all pages'), next: z.string().nullable() };

export const partPageSchema = z.object({
  parts: z.array(z.object({ name: z.string().describe("Its path from the dataset's folder"), ...size })),
  ...paging,
});
export type PartPage = z.infer<typeof partPageSchema>;

export const partitionPageSchema = z.object({
  partitions: z.array(
    z.object({
      values: z.array(z.string().nullable()).describe('For each column of "partitionBy"'),
      parts: z.number(),
      ...size,
    }),
  ),
  ...paging,
});
export type PartitionPage = z.infer<typeof partitionPageSchema>;
