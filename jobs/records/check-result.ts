import { z } from 'zod';
import { diagnosticSchema } from './diagnostic-schema.ts';

const exampleSchema = z.object({
  file: z.string().optional().describe('The file that the row is from, where that is known'),
  values: z.record(z.string(), z.string().nullable()),
});
export type RowExample = z.infer<typeof exampleSchema>;

export const checkResultSchema = z
  .object({
    check: z.enum(['minRows', 'maxShrink', 'maxRejected', 'notNull', 'unique', 'rules', 'columns']),
    name: z.string().optional().describe('The column of notNull, or the name of a rule'),
    asks: z.string().describe('What the job asks for: a limit, columns or an expression'),
    status: z.enum(['passed', 'failed', 'skipped']),
    count: z.number().describe('What the check counted: rows, repeated combinations or changed columns'),
    message: z.string(),
    examples: z.array(exampleSchema),
  })
  .meta({ id: 'CheckResult' });
export type CheckResult = z.infer<typeof checkResultSchema>;

export const titleOf = ({ check, name }: Pick<CheckResult, 'check' | 'name'>): string =>
  name === undefined ? check : `${check}.${name}`;

export const failedChecksOf = ({ checks = [] }: { checks?: CheckResult[] | undefined }): CheckResult[] =>
  checks.filter(({ status }) => status === 'failed');

export const badFileSchema = z.object({
  file: z.string(),
  source: z.string(),
  code: z.string(),
  message: z.string(),
  fix: diagnosticSchema.shape.fix,
  wording: diagnosticSchema.shape.wording,
});
