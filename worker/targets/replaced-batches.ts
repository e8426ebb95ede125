import { sameSelection, selectionOfBatch } from '../../infra/catalog/selections.ts';
import { pathTest } from '../../infra/store/path-glob.ts';
import { groupBy } from '../../jobs/collections.ts';
import { diagnostic, once, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { count, listed, quoted } from '../../jobs/wording.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Known } from './deliveries.ts';
import { filledBatches } from './input-records.ts';
import type { BatchRequest } from './target.ts';

/** The batches whose rows give way to a new reading of their files. */
export function replacedBatches(
  request: BatchRequest,
  own: Batch[],
  known: Known[],
  superseded: Set<InputRecord>,
): Set<Batch> {
  const { job, base, permissions, selection } = request;
  const { mode } = job.target;
  const changedFiles = mode === 'merge' ? 'add' : job.target.changedFiles;
  const isReloaded = reloadTest(permissions.reload);
  const filled = filledBatches(base);
  // In a merge, a load whose rows have all lost still has files that must not come again as newer deliveries.
  const isEmpty = (batch: Batch) => !filled.has(batch.key) && (mode !== 'merge' || batch.inputs.length === 1);
  const isReplaced = ({ kind, file, held }: Known) =>
    kind === 'grown' || isReloaded(file) || (kind === 'changed' && (changedFiles === 'replace' || isEmpty(held.batch)));

  const undecided = known.filter((delivery) => delivery.kind === 'changed' && !changedFiles && !isReplaced(delivery));
  if (undecided.length > 0) {
    throw new UnionyardError(
      'refused',
      diagnostic(
        'file_changed',
        say`${listed(undecided.map(({ file }) => file.label))} changed after being appended. If it is a correction, set ${setting('target.changedFiles', 'replace')}; if it is a new delivery under the old name, ${setting('target.changedFiles', 'add')}.`,
      ),
    );
  }
  if (permissions.reload !== undefined) reportReload(request, permissions.reload, known);

  const replaced = new Set(known.filter(isReplaced).map(({ held }) => held.batch));
  const supersededIn = ({ inputs }: Batch) => inputs.filter((input) => superseded.has(input));
  for (const batch of own) if (supersededIn(batch).length > 0) replaced.add(batch);
  const members = groupBy(known, ({ held }) => held.batch);
  for (const batch of replaced) {
    // The rows of a batch cannot be told apart, so all of its files are read again, and must give what they gave before.
    const present = members.get(batch) ?? [];
    const unaffected = present.filter((delivery) => !isReplaced(delivery));
    const recorded = base && selectionOfBatch(base, batch);
    const isRepeatable =
      unaffected.every(({ kind }) => kind !== 'changed') && (!recorded || sameSelection(recorded, selection));
    const isComplete =
      present.length + supersededIn(batch).length === batch.inputs.filter(({ size }) => size > 0).length;
    if (isComplete && (unaffected.length === 0 || isRepeatable)) continue;
    const names = [
      ...present.filter(isReplaced).map(({ file }) => file.label),
      ...supersededIn(batch).map(({ file }) => file),
    ];
    throw new UnionyardError(
      'refused',
      diagnostic(
        'loaded_together',
        say`${listed(names)} was loaded together with files that are gone or would now give other rows, so its rows cannot be replaced alone. Run the job once with ${once(setting('target.mode', 'replace'))}.`,
      ),
    );
  }
  return replaced;
}

export function reloadTest(glob: string | undefined): (file: ResolvedFile) => boolean {
  if (glob === undefined) return () => false;
  const isMatch = pathTest(glob);
  return ({ location }) => isMatch(location);
}

function reportReload({ job, report }: BatchRequest, glob: string, known: Known[]): void {
  const { dataset } = job.target;
  const isReloaded = reloadTest(glob);
  const reloaded = known.filter(({ file }) => isReloaded(file));
  if (reloaded.length === 0) {
    throw new UnionyardError(
      'not_found',
      diagnostic(
        'nothing_to_reload',
        `--reload ${quoted(glob)} matches no file that ${job.name} has appended to ${dataset} and that its sources still have.`,
      ),
    );
  }
  report.notices.push(
    diagnostic(
      'read_again',
      `Read again: ${count(reloaded.length, 'file')} (${listed(reloaded.map(({ file }) => file.label))}).`,
    ),
  );
}
