import type { Catalog } from '../../infra/catalog/catalog.ts';
import { OWN_FOLDER } from '../../infra/catalog/layout.ts';
import { isWithin } from '../../infra/store/location.ts';
import { UnionyardError } from '../../jobs/errors.ts';

/** Throws if the location may not be read. */
export type CheckReach = (location: string) => Promise<void>;

/**
 * A check that a location may be read. `roots` are the places beside the store that a submitted job may read; a job
 * that its author runs has none, and may read whatever its author can. Links are followed before the comparison.
 */
export async function reachOf({ store, layout }: Catalog, roots: string[] | undefined): Promise<CheckReach> {
  const allowed = roots && (await Promise.all([layout.root, ...roots].map((root) => store.realLocation(root))));
  return async (location) => {
    const real = allowed ? await store.realLocation(location) : location;
    const segments = real.split('/');
    if (segments.includes(OWN_FOLDER))
      throw new UnionyardError('forbidden', `${location} lies in ${OWN_FOLDER}, which is never input.`);
    if (allowed && (segments.includes('..') || !allowed.some((root) => isWithin(real, root)))) {
      throw new UnionyardError(
        'forbidden',
        `${location} is outside the store, so a submitted job may not read it. Import the files as a dataset, or add their folder to UNIONYARD_SOURCE_ROOTS on the server and its workers.`,
      );
    }
  };
}
