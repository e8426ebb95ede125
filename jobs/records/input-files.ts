import { z } from 'zod';
import { pageKeys } from './paging.ts';

/** A run's record names no more of its files than this. */
export const MOST_LOADED_IN_RECORD = 100;
export const FILES_PER_PAGE = 1000;

const countedFileSchema = z.object({
  file: z.string().describe('Relative to the store, if it lies inside. A dataset counts as one file'),
  read: z.number().nullable().describe('The rows that were read from it'),
  rows: z.number().nullable().describe('The rows that it gave. Null where only the sum over several files is known'),
});

export const loadedSchema = z.object({
  count: z.number(),
  files: z.array(countedFileSchema).describe(`The first ${MOST_LOADED_IN_RECORD}`),
});
export type Loaded = z.infer<typeof loadedSchema>;

const heldFileSchema = countedFileSchema
  .extend({
    status: z.enum(['loaded', 'set aside', 'imported']),
    job: z.string().nullable(),
    run: z.string().nullable().describe('Null for a file that was imported, or loaded by release 0.1.0'),
    time: z.string().nullable(),
    window: z.object({ from: z.string(), before: z.string() }).nullable(),
    deliveredAs: z.string().nullable().describe('The path under which it was loaded, if it has been moved since'),
    reason: z.string().nullable().describe('Why it is set aside'),
  })
  .meta({ id: 'HeldFile' });
export type HeldFile = z.infer<typeof heldFileSchema>;

export const fileQuerySchema = z.strictObject({
  match: z.string().min(1).max(4096).optional().describe("A glob for a file's name, the end of its path, or all of it"),
  run: z.string().optional().describe('Only the files of this run'),
  ...pageKeys,
});
export type FileQuery = z.infer<typeof fileQuerySchema>;

export const filePageSchema = z.object({
  files: z.array(heldFileSchema),
  total: z.number().describe('On all pages'),
  next: z.string().nullable(),
});
export type FilePage = z.infer<typeof filePageSchema>;
