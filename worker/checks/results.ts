import { diagnostic, once, unset } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { CheckResult, RowExample } from '../../jobs/records/check-result.ts';
import { titleOf } from '../../jobs/records/check-result.ts';
import { quoted } from '../../jobs/wording.ts';

export type Asked = Pick<CheckResult, 'check' | 'name' | 'asks'>;

/** `message` says what was found, as a clause. */
export function resultOf(
  { check, name, asks }: Asked,
  {
    failed,
    count,
    message,
    examples = [],
  }: { failed: boolean; count: number; message: string; examples?: RowExample[] },
): CheckResult {
  return { check, name, asks, status: failed ? 'failed' : 'passed', count, message, examples };
}

export const skipped = (asked: Asked, message: string): CheckResult => ({
  ...resultOf(asked, { failed: false, count: 0, message }),
  status: 'skipped',
});

function exampleInWords({ file, values }: RowExample): string {
  const cells = Object.entries(values).map(([name, text]) => `${name} = ${text === null ? 'null' : quoted(text)}`);
  return `(${cells.join(', ')})${file === undefined ? '' : ` in ${file}`}`;
}

export function failureOf(result: CheckResult, verdict = 'failed') {
  const { check, name, message, examples } = result;
  const first = examples.length > 0 ? ` First: ${examples.map(exampleInWords).join('; ')}.` : '';
  const place = { file: examples[0]?.file, column: check === 'notNull' ? name : undefined };
  const fix = check === 'columns' ? once(unset('checks.columns')) : undefined;
  return diagnostic('check_failed', `The check ${titleOf(result)} ${verdict}: ${message}.${first}`, { ...place, fix });
}

/** Throws all the checks that have failed, as one error. */
export function assertPassed(results: CheckResult[]): void {
  const failures = results.filter(({ status }) => status === 'failed').map((result) => failureOf(result));
  const last = failures.at(-1);
  if (!last) return;
  last.message += ' Nothing was published.';
  throw new UnionyardError('check_failed', failures);
}
