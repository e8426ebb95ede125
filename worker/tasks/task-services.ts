import type { Store } from '../../infra/store/store.ts';
import { Engine } from '../engine/engine.ts';
import type { TaskContext } from '../engine/task-context.ts';
import type { Cores } from './cores.ts';

export interface TaskServices {
  store: Store;
  cores: Cores;
  scratch: string;
  /** For all of this process's tasks together. */
  memory: number;
}

/** Beyond this a thread gains nothing over spilling to disk. */
const MOST_MEMORY_PER_THREAD = 2 ** 30;

/** Holds cores while `work` runs, and gives it an engine with their share of the memory. */
export function withEngine<T>(
  { cores, memory: allMemory }: TaskServices,
  { folder, signal }: TaskContext,
  { maxThreads, readable }: { maxThreads: number; readable: string[] },
  work: (engine: Engine, threads: number, memory: number) => Promise<T>,
): Promise<T> {
  return cores.use(maxThreads, signal, (threads) => {
    const memory = threads * Math.min(MOST_MEMORY_PER_THREAD, allMemory / cores.total);
    const engine = new Engine({ threads, memory, folder, readable, signal });
    return work(engine, threads, memory).finally(() => engine.close());
  });
}
