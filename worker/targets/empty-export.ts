import { sum } from '../../jobs/collections.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';

/** Stops a run whose empty files would take the place of rows that the dataset has, unless `minRows` allows it. */
export function refuseEmptyExport(
  { checks, target }: Job,
  { sources }: Pick<Outcome, 'sources'>,
  rowsLost: number,
): void {
  const files = sum(sources, (source) => source.files);
  if (checks?.minRows !== undefined || rowsLost <= 0 || files === 0 || sources.some((source) => source.read > 0))
    return;
  throw new UnionyardError(
    'check_failed',
    diagnostic(
      'empty_export',
      say`${files === 1 ? 'The file that this run reads has no rows' : `None of the ${count(files, 'file')} that this run reads has a row`}, so ${target.dataset} would lose ${count(rowsLost, 'row')}. Nothing was published. If the export is meant to be empty, add ${setting('checks.minRows', 0)}.`,
    ),
  );
}
