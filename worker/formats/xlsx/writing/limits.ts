import { diagnostic } from '../../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../../jobs/errors.ts';
import { count, withCommas } from '../../../../jobs/wording.ts';
import { SHEET } from '../references.ts';

export function tooLargeForSheet(words: string): UnionyardError {
  const message = `${words} Write CSV or Parquet, or take less.`;
  return new UnionyardError('limit', diagnostic('too_large_for_a_sheet', message));
}

export function checkRowCount(rows: number): void {
  if (rows < SHEET.rows) return;
  throw tooLargeForSheet(
    `There are ${count(rows, 'row')}, and a sheet holds ${withCommas(SHEET.rows - 1)} below its header.`,
  );
}
