import { isListed } from '../../infra/catalog/delete-dataset.ts';
import type { Ledger } from '../../infra/ledger/ledger.ts';
import { readSettings, type Settings } from '../../infra/settings.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { DeletedDataset } from '../../jobs/records/reports.ts';
import { listed } from '../../jobs/wording.ts';
import { deleteUnusedDataset } from '../../scheduler/delete-dataset.ts';
import { inputFinder } from '../../worker/sources/find-inputs.ts';
import { openLedger } from '../assemble.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { servicesFor } from './datasets.ts';
import { connect } from './remote.ts';

export async function deleteDataset(name: string, flags: JsonFlag & { yes?: boolean }): Promise<void> {
  const services = servicesFor(name);
  if (!flags.yes)
    throw new UnionyardError('usage', `This deletes ${name} with all its versions, for good. Add --yes to do it.`);
  const deleted = await deleteWhereJobsAreKnown(name, services);
  present(deleted, flags, () => `Deleted ${name}.`);
  if (deleted.left.length > 0)
    tell(
      `No job wrote ${listed(deleted.left)}, so that stays in the folder, as a plain dataset. To delete it too, repeat the command.`,
      'notice',
    );
}

async function deleteWhereJobsAreKnown(
  name: string,
  { catalog, now }: ReturnType<typeof servicesFor>,
): Promise<DeletedDataset> {
  const ledger = await ledgerWithinReach(readSettings());
  if (!ledger) {
    // The name must not mean one dataset to "datasets show" and another here.
    const store = (await isListed(catalog, name)) ? catalog.layout.root : undefined;
    return (await connect()).deleteDataset(name, store);
  }
  const reader = { inputFinder: inputFinder.bind(undefined, catalog) };
  return deleteUnusedDataset({ catalog, ledger, reader, now }, name).finally(() => ledger.close());
}

/** Nothing if a server has to be asked: one is named, or one holds the ledger's file. */
async function ledgerWithinReach(settings: Settings): Promise<Ledger | undefined> {
  if (settings.env.UNIONYARD_URL?.trim()) return undefined;
  try {
    return await openLedger(settings);
  } catch (error) {
    if (error instanceof UnionyardError && error.diagnostics[0]?.code === 'ledger_in_use') return undefined;
    throw error;
  }
}
