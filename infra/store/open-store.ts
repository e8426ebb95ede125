import { dirname } from 'node:path';
import { Layout } from '../catalog/layout.ts';
import type { Settings } from '../settings.ts';
import { FolderStore } from './folder-store.ts';
import { isRemote, isWithin } from './location.ts';
import type { Store } from './store.ts';

/** A store that reaches both folders and S3, by the location it is asked about. The SDK loads on first use. */
export function openStore({ env, store: root }: Pick<Settings, 'env' | 'store'>): Store {
  const { drafts } = new Layout(root);
  const folder = new FolderStore((location) => (isWithin(location, root) ? drafts : dirname(location)));
  let remote: Promise<Store> | undefined;
  const at = async (location = ''): Promise<Store> => {
    if (!isRemote(location)) return folder;
    remote ??= import('./s3-store.ts').then(({ S3Store }) => new S3Store(env));
    return remote;
  };
  return {
    stat: async (location) => (await at(location)).stat(location),
    list: async (location, options) => (await at(location)).list(location, options),
    folders: async (location) => (await at(location)).folders(location),
    namesAfter: async (location) => (await at(location)).namesAfter(location),
    realLocation: async (location) => (await at(location)).realLocation(location),
    async *read(file, range, signal) {
      yield* (await at(file.location)).read(file, range, signal);
    },
    get: async (location) => (await at(location)).get(location),
    put: async (location, ...rest) => (await at(location)).put(location, ...rest),
    create: async (location, bytes) => (await at(location)).create(location, bytes),
    write: async (location, ...rest) => (await at(location)).write(location, ...rest),
    copy: async (from, ...rest) => (await at(from)).copy(from, ...rest),
    remove: async (locations, ...rest) => (await at(locations[0])).remove(locations, ...rest),
    removeFolder: async (location) => (await at(location)).removeFolder(location),
    stage: async (location, ...rest) => (await at(location)).stage(location, ...rest),
    reveal: async (location, ...rest) => (await at(location)).reveal(location, ...rest),
    discard: async (staging) => (await at(staging)).discard(staging),
    checkExclusive: async (location) => (await at(location)).checkExclusive(location),
  };
}
