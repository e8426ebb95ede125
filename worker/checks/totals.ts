import { sum } from '../../jobs/collections.ts';
import type { Allowance } from '../../jobs/definition/checks-schema.ts';
import { exceeds } from '../../jobs/definition/checks-schema.ts';
import type { CheckResult, RowExample } from '../../jobs/records/check-result.ts';
import type { Receipt } from '../../jobs/records/run-record.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Column } from '../../jobs/types/column-type.ts';
import { sameType, typeName } from '../../jobs/types/column-type.ts';
import { count, listed, withCommas } from '../../jobs/wording.ts';
import { resultOf, skipped } from './results.ts';

// The checks that need no look at a row.

const NO_VERSION = 'there is no earlier version to compare with';
const NOTHING_NEW = 'there is no new input';
const MOST_NAMED = 20;

const shareOf = (rows: number, total: number) => `${Number(((100 * rows) / (total || 1)).toPrecision(3))}%`;

/** `rows` is absent for a run that found nothing new to read. */
export function checkMinRows(least: number, rows: number | undefined): CheckResult {
  const asked = { check: 'minRows', asks: String(least) } as const;
  if (rows === undefined) return skipped(asked, NOTHING_NEW);
  const message = `the run gives ${count(rows, 'row')}, and needs ${least}`;
  return resultOf(asked, { failed: rows < least, count: rows, message });
}

export function checkShrink(allowed: Allowance, base: Version | undefined, rows: number): CheckResult {
  const asked = { check: 'maxShrink', asks: String(allowed) } as const;
  if (!base) return skipped(asked, NO_VERSION);
  const lost = Math.max(0, base.rows - rows);
  const message = `the dataset loses ${count(lost, 'row')} of ${withCommas(base.rows)} (${shareOf(lost, base.rows)}), and may lose ${allowed}`;
  return resultOf(asked, { failed: exceeds(allowed, lost, base.rows), count: lost, message });
}

export async function checkRejected(
  allowed: Allowance,
  receipts: Receipt[] | undefined,
  firstRejects: () => Promise<RowExample[]>,
): Promise<CheckResult> {
  const asked = { check: 'maxRejected', asks: String(allowed) } as const;
  if (!receipts) return skipped(asked, NOTHING_NEW);
  const read = sum(receipts, (receipt) => receipt.read);
  const rejected = sum(receipts, (receipt) => receipt.rejected);
  const failed = exceeds(allowed, rejected, read);
  const message = `the run rejects ${count(rejected, 'row')} of ${withCommas(read)} (${shareOf(rejected, read)}), and may reject ${allowed}`;
  return resultOf(asked, { failed, count: rejected, message, examples: failed ? await firstRejects() : [] });
}

export function checkColumns(base: Version | undefined, columns: Column[]): CheckResult {
  const asked = { check: 'columns', asks: 'fixed' } as const;
  if (!base) return skipped(asked, NO_VERSION);
  const before = new Map(base.columns.map(({ name, type }) => [name, type]));
  const after = new Set(columns.map(({ name }) => name));
  const changes = [
    ...columns.flatMap(({ name, type }) => {
      const was = before.get(name);
      if (!was) return [`${name} is new`];
      return sameType(was, type) ? [] : [`${name} changes from ${typeName(was)} to ${typeName(type)}`];
    }),
    ...base.columns.flatMap(({ name }) => (after.has(name) ? [] : [`${name} is gone`])),
  ];
  const failed = changes.length > 0;
  const message = failed
    ? `${count(changes.length, 'column differs', 'columns differ')} from version ${base.number}: ${listed(changes, MOST_NAMED)}. If that is meant, run the job once without this check`
    : `the columns are those of version ${base.number}`;
  return resultOf(asked, { failed, count: changes.length, message });
}
