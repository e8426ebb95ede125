import { sum } from '../../jobs/collections.ts';
import { type News, NO_NEWS } from '../../jobs/records/run-record.ts';
import { type Batch, rowsByBatch, type Version } from '../../jobs/records/version.ts';

// A file that is read again gives its bad rows again. What is new of them is kept in the errors dataset itself, because
// that is committed first: a run that is carried on after a crash finds there what it had found.

const MOST_NAMED_FILES = 10;

/** Says of batches that are being replaced how many rows other runs have found. */
export function knownRowsIn(
  errors: Version | undefined,
  run: string,
): (earlier: Batch[] | undefined) => number | undefined {
  const rows = rowsByBatch(errors?.parts ?? []);
  const knownOf = (batch: Batch) => (batch.loaded?.run === run ? batch.knownRows : rows.get(batch.key));
  return (earlier) => earlier && sum(earlier, (batch) => knownOf(batch) ?? 0);
}

/** The bad rows and files that this run was the first to put into an errors dataset. */
export function newsIn(errors: Version | undefined, run: string): News {
  if (!errors) return NO_NEWS;
  const rows = rowsByBatch(errors.parts);
  const newRowsOf = ({ key, knownRows = 0 }: Batch) => Math.max(0, (rows.get(key) ?? 0) - knownRows);
  const own = errors.batches.filter((batch) => batch.loaded?.run === run && newRowsOf(batch) > 0);
  const ofRows = own.filter((batch) => !batch.unreadable);
  const files = own.flatMap((batch) => (batch.unreadable ? batch.inputs.map(({ file }) => file) : []));
  return {
    ...NO_NEWS,
    rejected: sum(ofRows, newRowsOf),
    badFiles: files.length,
    firstBadFiles: files.slice(0, MOST_NAMED_FILES),
  };
}
