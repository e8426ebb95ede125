import pLimit from 'p-limit';
import { command, diagnostic, say } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Part, Version } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
import { LOG_FOLDER } from '../delta/actions.ts';
import type { Catalog } from './catalog.ts';
import { hasDiverged } from './delta-checks.ts';
import { overtaken } from './version-files.ts';

/** The parts of a version that are not in its dataset's folder. */
export async function lostParts(catalog: Catalog, dataset: string, version: Version): Promise<Part[]> {
  const { store, layout } = catalog;
  const seen = new Set((await catalog.looseFiles(dataset)).map((entry) => entry.location));
  const unseen = version.parts.filter((part) => !seen.has(layout.part(dataset, part.name)));
  const found = await pLimit(16).map(unseen, (part) => store.stat(layout.part(dataset, part.name)));
  const lost = unseen.filter((_, at) => !found[at]);
  if (lost.length === 0 || !version.delta) return lost;
  // Another writer of a Delta table may have put its own files in their place, which has a message of its own.
  const hasLog = (await store.folders(layout.dataset(dataset))).includes(LOG_FOLDER);
  return hasLog && (await hasDiverged(catalog, dataset, version)) ? [] : lost;
}

/** Refuses a current version whose parts someone has removed. */
export async function checkPartsAreThere(catalog: Catalog, dataset: string, version: Version): Promise<void> {
  const lost = await lostParts(catalog, dataset, version);
  if (lost.length === 0) return;
  if ((await catalog.current(dataset))?.number !== version.number) throw overtaken(dataset);

  const folder = catalog.layout.dataset(dataset);
  const deletion = command('datasets delete', dataset, '--yes');
  const afresh = 'The next run then starts afresh, from the input files that are there now.';
  const message =
    lost.length === version.parts.length
      ? say`The files of ${dataset} were deleted or moved from ${folder}, though not by Unionyard, which still has its version ${version.number} with ${count(version.rows, 'row')} on record. Put them back, or give the dataset up with ${deletion}. ${afresh}`
      : say`${listed(lost.map((part) => part.name))} of ${dataset} was deleted or moved from ${folder}, though not by Unionyard. Put it back. Or give the dataset up: delete the rest of that folder, and run ${deletion}. ${afresh}`;
  throw new UnionyardError('refused', diagnostic('parts_lost', message, { file: folder }));
}
