import { z } from 'zod';
import { ADVISED_KEYS, type Diagnostic } from '../diagnostics.ts';

const key = z.enum(ADVISED_KEYS);

const fixSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('set'), key, value: z.union([z.string(), z.number(), z.boolean()]).optional() }),
  z.object({ kind: z.literal('type'), column: z.string(), type: z.string() }),
  z.object({ kind: z.literal('rename'), source: z.string().optional(), from: z.string(), to: z.string() }),
  z.object({ kind: z.literal('keepCommon') }),
]);

const pieceSchema = z.union([
  z.string(),
  fixSchema,
  z.object({ kind: z.literal('mention'), key }),
  z.object({ kind: z.literal('jobOnly'), text: z.string() }),
]);

export const diagnosticSchema = z
  .object({
    code: z.string(),
    message: z.string(),
    file: z.string().optional(),
    line: z.number().optional(),
    column: z.string().optional(),
    value: z.string().optional(),
    fix: fixSchema.optional().describe('A change to the job that may settle it'),
    wording: z.array(pieceSchema).optional().describe('The message in pieces, if it names keys of the job'),
  })
  .meta({ id: 'Diagnostic' }) satisfies z.ZodType<Diagnostic>;
