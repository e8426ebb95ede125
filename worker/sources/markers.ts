import picomatch from 'picomatch';
import { OWN_FOLDER } from '../../infra/catalog/layout.ts';
import { relativeTo } from '../../infra/store/location.ts';
import type { Entry, Store } from '../../infra/store/store.ts';

/** Tests a path below a source's folder. A pattern without a slash is for a file's name, at any depth. */
export const markerTest = (marker: string): ((relative: string) => boolean) =>
  picomatch(marker.includes('/') ? marker : `**/${marker}`, { dot: true });

export async function findMarkers(store: Store, base: string, marker: string): Promise<Entry[]> {
  const isMarker = markerTest(marker);
  const listing = await store.list(base, { skipFolder: (name) => name === OWN_FOLDER });
  return listing.filter(({ location }) => isMarker(relativeTo(base, location)));
}
