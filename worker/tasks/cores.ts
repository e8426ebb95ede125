import { EventEmitter, once } from 'node:events';

/** The engine threads of one process. Its tasks never hold more than it has. */
export class Cores {
  readonly total: number;
  #free: number;
  #tasks = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(total: number) {
    this.total = total;
    this.#free = total;
  }

  /** One task more than there are cores, so that its transfers overlap with the others' work. */
  get tasksAtOnce(): number {
    return this.total + 1;
  }

  /** Counts a task among those that share the cores, also while it is fetching. */
  async sharing<T>(task: () => Promise<T>): Promise<T> {
    this.#tasks++;
    try {
      return await task();
    } finally {
      this.#tasks--;
    }
  }

  /** Waits for one core, and takes more, up to `maxThreads` and its share: two tasks on a core each beat one on both. */
  async use<T>(maxThreads: number, signal: AbortSignal, work: (threads: number) => Promise<T>): Promise<T> {
    while (this.#free === 0) {
      await once(this.#events, 'released', { signal }).catch(() => signal.throwIfAborted());
    }
    const threads = Math.min(maxThreads, this.#free, Math.ceil(this.total / this.#tasks));
    this.#free -= threads;
    try {
      return await work(threads);
    } finally {
      this.#free += threads;
      this.#events.emit('released');
    }
  }
}
