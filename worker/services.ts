import { hostname } from 'node:os';
import { Catalog } from '../infra/catalog/catalog.ts';
import type { Settings } from '../infra/settings.ts';
import { openStore } from '../infra/store/open-store.ts';
import { withMembers } from './sources/archives/member-store.ts';
import type { Dispatch, Performer } from './stages/dispatch.ts';
import { localDispatch } from './stages/local-dispatch.ts';
import { Cores } from './tasks/cores.ts';

/** What a run needs from the process that coordinates it. */
export interface RunServices {
  catalog: Catalog;
  dispatch: Dispatch;
  now: () => number;
  scratch: string;
  leastBytes: number;
  /** The places beside the store that a job may read. Absent for a job that its author runs. */
  roots?: string[] | undefined;
}

export function performerOf(settings: Settings, store = openStore(settings)): Performer {
  const { scratch, memory } = settings;
  return {
    store: withMembers(store, scratch),
    scratch,
    memory,
    cores: new Cores(settings.cores),
    worker: `${hostname()}-${process.pid}`,
    now: Date.now,
  };
}

/** Services that do everything in this process. */
export function localServices(settings: Settings, performer = performerOf(settings)): RunServices {
  return {
    catalog: new Catalog(performer.store, settings.store),
    dispatch: localDispatch(performer),
    now: performer.now,
    scratch: settings.scratch,
    leastBytes: settings.partitionBytes,
  };
}
