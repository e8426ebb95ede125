import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { command, type Diagnostic, diagnostic, type Fix, say, setting, type Wording } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { DELTA_FEATURE, type Version } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
import { logOf } from '../delta/actions.ts';
import { unwritableFeatures } from '../delta/features.ts';
import { readSnapshot } from '../delta/read-log.ts';
import type { Snapshot } from '../delta/snapshot.ts';
import { stateOfTable, stateOfVersion } from './delta-actions.ts';
import type { Place } from './layout.ts';
import { readNewest } from './newest-version.ts';
import { isWhole, readVersionFile } from './version-files.ts';

// The version file is the authority, so what another writer does to the Delta table would be lost with the next version.

type Base = Pick<Version, 'number' | 'delta'>;

const refusal = (code: string, words: string | Wording, fix?: Fix) =>
  new UnionyardError('refused', diagnostic(code, words, { fix }));

const restoring = (dataset: string, number: number) => command('datasets restore', dataset, String(number));

const howToGoOn = (dataset: string, number: number) =>
  say`Copy what you need of that change with a Delta tool. Then ${restoring(dataset, number)} puts the table back to version ${number}, and the job can go on.`;

/** For a version that was committed in the moment in which another writer changed the table. */
export const notInTable = (dataset: string, number: number): UnionyardError =>
  refusal(
    'delta_other_writer',
    say`Version ${number} of ${dataset} is stored, but its Delta table does not show it, because another writer has just committed there. ${howToGoOn(dataset, number)}`,
  );

/** Whether the table holds something else than this version, which is the newest. */
export async function hasDiverged({ store, layout }: Place, dataset: string, base: Base): Promise<boolean> {
  return (
    base.delta !== undefined && stateOfTable(await readSnapshot(store, layout.dataset(dataset))) !== base.delta.after
  );
}

/** For a job that reads the dataset by its version, and so does not see what other tools do. */
export async function divergenceNotices(place: Place, dataset: string): Promise<Diagnostic[]> {
  const newest = await readNewest(place, dataset, readVersionFile);
  if (!isWhole(newest) || !(await place.store.stat(place.layout.settled(dataset, newest.number)))) return [];
  // The version can be read without the log, so one that is damaged is no reason to fail.
  if (!(await hasDiverged(place, dataset, newest).catch(() => false))) return [];
  // A run that is publishing changes the table too.
  if (await place.store.stat(place.layout.version(dataset, newest.number + 1))) return [];
  const words = `Another writer has changed the Delta table of ${dataset}. Unionyard reads the dataset as it was published, without that change.`;
  return [diagnostic('delta_other_writer', words)];
}

/** The table, if a version on top of `base` would lose nothing there. With `discards`, it may lose others' changes. */
export async function checkTable(
  { store, layout }: Place,
  dataset: string,
  base: Base | undefined,
  discards = false,
): Promise<Snapshot> {
  const table = layout.dataset(dataset);
  const snapshot = await readSnapshot(store, table);
  const unknown = snapshot.exists ? unwritableFeatures(snapshot.protocol) : [];
  if (unknown.length === 0 && (discards || stateOfTable(snapshot) === base?.delta?.after)) return snapshot;
  // The table may show a version that another run has just published. The caller then loses that number, and plans again.
  if (await store.stat(layout.version(dataset, (base?.number ?? 0) + 1))) return snapshot;

  if (!base?.delta) {
    const words = `The folder of ${dataset} holds a Delta table that no job wrote, so a job will not replace or add to it. Choose another target, or delete ${logOf(table)}.`;
    throw refusal('delta_foreign_table', words, setting('target.dataset'));
  }
  const restore = restoring(dataset, base.number);
  if (!snapshot.exists)
    throw refusal('delta_log_missing', say`The Delta log of ${dataset} is gone. ${restore} writes a new one.`);
  if (unknown.length > 0) {
    const words = say`Another writer has given the Delta table of ${dataset} ${listed(unknown, Infinity)}, which Unionyard cannot write. Copy what you need of its changes with a Delta tool, and delete ${logOf(table)}. Then ${restore} writes a new log.`;
    throw refusal('delta_other_writer', words);
  }
  throw refusal(
    'delta_other_writer',
    say`Another writer has committed to the Delta table of ${dataset}, which is at commit ${snapshot.commit}. A new version would lose that change, so nothing is published. ${howToGoOn(dataset, base.number)}`,
  );
}

/** Another writer's VACUUM deletes the parts that its OPTIMIZE has replaced. */
export async function checkPartsRemain({ store, layout }: Place, dataset: string, version: Version): Promise<void> {
  const found = await pLimit(16).map(version.parts, (part) => store.stat(layout.part(dataset, part.name)));
  const lost = found.filter((entry) => entry === undefined).length;
  if (lost === 0) return;
  throw refusal(
    'delta_parts_gone',
    say`Version ${version.number} of ${dataset} cannot be put back: another writer has deleted ${count(lost, 'part')} of it. Copy the table's rows with a Delta tool if the job's sources no longer have them. Then run ${command('datasets delete', dataset, '--yes')}, and the job again.`,
  );
}

/** Readers of the table would go on seeing its last commit, and those of the folder its removed parts too. */
export function checkStaysDelta(dataset: string, base: Base | undefined, { layout }: Version['output']): void {
  if (!base?.delta || layout === 'delta') return;
  throw refusal(
    'delta_stays',
    say`${dataset} is a Delta table, and cannot become a plain folder again. Set ${setting('target.format', 'delta')} in the target, or choose another target.`,
    setting('target.dataset'),
  );
}

/** A version that is about to be committed, with what its Delta table holds before and after it, if it has one. */
export async function withTableStates(place: Place, dataset: string, version: Version): Promise<Version> {
  const file = version.number > 1 ? await readVersionFile(place, dataset, version.number - 1) : undefined;
  const base = isWhole(file) ? file : undefined;
  checkStaysDelta(dataset, base, version.output);
  if (version.output.layout !== 'delta') return version;
  const snapshot = await checkTable(place, dataset, base, base !== undefined && version.restoredFrom === base.number);
  const tableId = base?.delta?.tableId ?? randomUUID();
  return {
    ...version,
    requires: [...(version.requires ?? []).filter((name) => name !== DELTA_FEATURE), DELTA_FEATURE],
    delta: { tableId, before: stateOfTable(snapshot), after: stateOfVersion(version, tableId) },
  };
}
