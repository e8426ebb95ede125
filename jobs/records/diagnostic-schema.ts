import { z } from 'zod';
import type { Diagnostic } from '../diagnostics.ts';
import { ADVISED_KEYS, COMMANDS, PERMISSIONS } from '../fixes.ts';

const key = z.enum(ADVISED_KEYS);
const value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
const entry = { column: z.string().optional(), source: z.string().optional(), once: z.boolean().optional() };

const fixSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('set'), key, value: value.optional(), ...entry }),
  z.object({ kind: z.literal('unset'), key, ...entry }),
  z.object({ kind: z.literal('type'), column: z.string(), type: z.string() }),
  z.object({ kind: z.literal('rename'), source: z.string().optional(), from: z.string(), to: z.string() }),
  z.object({ kind: z.literal('keepCommon') }),
  z.object({ kind: z.literal('permit'), permission: z.enum(PERMISSIONS), glob: z.string().optional() }),
  z.object({
    kind: z.literal('backfill'),
    job: z.string(),
    from: z.string(),
    before: z.string(),
    all: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('command'), command: z.enum(COMMANDS), name: z.string(), rest: z.string().optional() }),
]);

const pieceSchema = z.union([
  z.string(),
  fixSchema,
  z.object({ kind: z.literal('mention'), key, value: z.string().optional() }),
  z.object({ kind: z.literal('jobOnly'), text: z.string() }),
]);

export const diagnosticSchema = z
  .object({
    code: z.string(),
    message: z.string(),
    source: z.string().optional().describe('The name of the source that it is about'),
    file: z.string().optional(),
    line: z.number().optional(),
    column: z.string().optional(),
    value: z.string().optional(),
    fix: fixSchema.optional().describe('A change to the job, or something to do, that may settle it'),
    wording: z.array(pieceSchema).optional().describe('The message in pieces, if it names keys of the job'),
  })
  .meta({ id: 'Diagnostic' }) satisfies z.ZodType<Diagnostic>;
