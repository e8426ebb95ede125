import { z } from 'zod';
import type { Action } from './actions.ts';

// A checkpoint has null where a commit leaves a field out, and its longs are read as bigints.
const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const long = z.union([z.number(), z.bigint().transform(Number)]);
const names = z.array(z.string());
const settings = z
  .record(z.string(), z.string())
  .nullish()
  .transform((value) => value ?? {});
const partitionValues = z
  .record(
    z.string(),
    z
      .string()
      .nullish()
      .transform((value) => value ?? null),
  )
  .nullish()
  .transform((value) => value ?? {});

const actionSchema = z.object({
  protocol: optional(
    z.object({
      minReaderVersion: long,
      minWriterVersion: long,
      readerFeatures: optional(names),
      writerFeatures: optional(names),
    }),
  ),
  metaData: optional(
    z.object({
      id: z.string(),
      format: z.object({ provider: z.string(), options: settings }),
      schemaString: z.string(),
      partitionColumns: names,
      configuration: settings,
      createdTime: optional(long),
    }),
  ),
  txn: optional(z.object({ appId: z.string(), version: long })),
  add: optional(
    z.object({
      path: z.string(),
      partitionValues,
      size: long,
      modificationTime: long,
      dataChange: z.boolean(),
      stats: optional(z.string()),
    }),
  ),
  remove: optional(
    z.object({
      path: z.string(),
      dataChange: z.boolean(),
      deletionTimestamp: optional(long),
      partitionValues,
      size: optional(long),
    }),
  ),
});

/** The kinds of action that say what a table holds. */
export const ACTION_KINDS = Object.keys(actionSchema.shape);

/** A line of a commit or a row of a checkpoint. An action of another kind gives an empty one. */
export function parseAction(value: unknown): Action {
  const { data, error } = actionSchema.safeParse(value);
  if (data) return data;
  throw new Error(`it has an action without a valid ${error.issues[0]?.path.join('.') || 'form'}`);
}
