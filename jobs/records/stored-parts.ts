import { z } from 'zod';
import { pageKeys } from './paging.ts';

export const PARTS_PER_PAGE = 1000;

export const partQuerySchema = z.strictObject(pageKeys);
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
