import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { diagnostic, mention, say } from '../../jobs/diagnostics.ts';
import { explain, fromFailure, UnionyardError } from '../../jobs/errors.ts';
import { NO_OUTCOME } from '../../jobs/records/run-record.ts';
import { isKept, type Version } from '../../jobs/records/version.ts';
import { iso, shifted } from '../../jobs/time/time-range.ts';
import { relativeTo } from '../store/location.ts';
import type { Catalog } from './catalog.ts';
import { commit, end } from './decisions.ts';
import { checkPartsRemain, hasDiverged } from './delta-checks.ts';
import { checkKept } from './history.ts';
import { renamedPart } from './layout.ts';
import { takeLease } from './leases.ts';

/**
 * Publishes a kept version again, as the newest. It returns the new version's number.
 * Restoring the current one discards what other writers have done to its Delta table.
 */
export async function restore(catalog: Catalog, dataset: string, number: number, now: number): Promise<number> {
  const current = await catalog.settled(dataset);
  if (!current)
    throw new UnionyardError('not_found', `${dataset} has no versions: only a dataset that a job published does.`);
  if (number === 0 && current.number === 1)
    throw new UnionyardError('not_found', `${dataset} has only its first version, so there is none to go back to.`);
  if (number === current.number && !(await hasDiverged(catalog, dataset, current)))
    throw new UnionyardError('refused', `Version ${number} is already the current version of ${dataset}.`);
  const wanted = await catalog.version(dataset, number);
  if (!isKept(wanted)) {
    const why = wanted ? `is no longer kept; the job keeps ${current.keepVersions} ("keepVersions")` : 'does not exist';
    throw new UnionyardError('not_found', `Version ${number} of ${dataset} ${why}.`);
  }
  if (current.delta && !wanted.delta)
    throw new UnionyardError(
      'refused',
      diagnostic(
        'version_before_delta',
        say`Version ${number} of ${dataset} is from before it became a Delta table, and cannot be restored. A job can still read it, with ${mention('version', String(number))} on its source.`,
      ),
    );
  await checkKept(catalog, dataset, wanted, current);
  if (number === current.number) await checkPartsRemain(catalog, dataset, current);

  const run = `restore-${randomUUID()}`;
  await takeLease(catalog, run, dataset, shifted(now, '6h', 1));
  let error = {
    code: 'overtaken',
    message: `A run published ${dataset} in the meantime. Look at its versions, and restore again.`,
  };
  try {
    await commit(
      catalog,
      dataset,
      await stageAgain(catalog, dataset, { ...wanted, run, plan: 0, createdAt: iso(now) }, current),
    );
  } catch (cause) {
    error = explain(cause).toJSON();
  }
  const ending = await end(catalog, run, { error });
  if ('error' in ending) throw fromFailure(ending.error);
  return current.number + 1;
}

async function stageAgain(catalog: Catalog, dataset: string, wanted: Version, current: Version): Promise<Version> {
  const { store, layout } = catalog;
  const staging = layout.staging(wanted.run, 0);
  const present = new Set(current.parts.map((part) => part.name));
  const incoming: Version['incoming'] = [];
  const parts = await pLimit(4).map(wanted.parts, async (part, index) => {
    if (present.delete(part.name)) return part;
    const name = renamedPart(part.name, index);
    const file = catalog.partFile(dataset, part);
    const { upload } = await store.stage(
      layout.part(dataset, name),
      staging,
      store.read({ ...file, location: file.movesTo }),
    );
    incoming.push({ name, staged: { folder: relativeTo(layout.root, staging), upload } });
    return { ...part, name };
  });
  const number = current.number + 1;
  const outcome = { ...NO_OUTCOME, rows: wanted.rows, location: `${layout.dataset(dataset)}/`, version: number };
  return {
    ...wanted,
    number,
    restoredFrom: wanted.number,
    outcome,
    parts,
    incoming,
    outgoing: [...present],
    keepVersions: current.keepVersions,
    keepRemoved: current.keepRemoved,
  };
}
