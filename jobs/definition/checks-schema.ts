import { z } from 'zod';
import { columnName } from './source-schema.ts';

const ALLOWANCE = 'must be a share such as 1% or 0.5%, or a whole number of rows';
const allowance = z.union(
  [z.int(ALLOWANCE).min(0, ALLOWANCE), z.string().regex(/^(100|\d{1,2}(\.\d{1,9})?)%$/, ALLOWANCE)],
  ALLOWANCE,
);
/** A number of rows, or a share such as "1%". */
export type Allowance = z.infer<typeof allowance>;

export const checksSchema = z.strictObject({
  minRows: z
    .int()
    .min(0)
    .optional()
    .describe('The fewest rows that a run may give. 0 lets empty files empty the dataset'),
  maxShrink: allowance.optional().describe('How many of its rows the dataset may lose in one run'),
  maxRejected: allowance.optional().describe('How many of the rows that a run reads may go to errorsInto'),
  notNull: z.array(columnName).min(1).optional().describe('Columns that may hold no null'),
  unique: z.array(columnName).min(1).optional().describe('Columns whose combination may not repeat in the dataset'),
  rules: z
    .record(z.string().min(1).max(200), z.string().min(1))
    .optional()
    .describe('Expressions, by name, that may be false for no row'),
  columns: z.literal('fixed').optional().describe("Names and types must stay those of the target's current version"),
});
export type Checks = z.infer<typeof checksSchema>;

/** Whether `rows` of `total` are more than is allowed. A share is compared exactly. */
export function exceeds(allowed: Allowance, rows: number, total: number): boolean {
  if (typeof allowed === 'number') return rows > allowed;
  const [whole, fraction = ''] = allowed.slice(0, -1).split('.');
  return BigInt(rows) * 100n * 10n ** BigInt(fraction.length) > BigInt(whole + fraction) * BigInt(total);
}
