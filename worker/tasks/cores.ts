import { EventEmitter, once } from 'node:events';

/** The engine threads of one process. Its tasks never hold more than it has. */
export class Cores {
  readonly total: number;
  #free: number;
  #tasks = 0;
  /** The signals of the tasks that go first. */
  readonly #urgent = new Set<AbortSignal>();
  #urgentWaiting = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(total: number) {
    this.total = total;
    this.#free = total;
  }

  /** One task more than there are cores, so that its transfers overlap with the others' work. */
  get tasksAtOnce(): number {
    return this.total + 1;
  }

  /** Counts a task among those that share the cores, also while it is fetching. An `urgent` one gets the next core. */
  async sharing<T>(task: () => Promise<T>, urgent?: AbortSignal): Promise<T> {
    this.#tasks++;
    if (urgent) this.#urgent.add(urgent);
    try {
      return await task();
    } finally {
      this.#tasks--;
      if (urgent) this.#urgent.delete(urgent);
    }
  }

  /**
   * Waits for one core, and takes more, up to `maxThreads`. It takes no more than its fair share, since two tasks on
   * one core each get more done than one task on two.
   */
  async use<T>(maxThreads: number, signal: AbortSignal, work: (threads: number) => Promise<T>): Promise<T> {
    const urgency = this.#urgent.has(signal) ? 1 : 0;
    this.#urgentWaiting += urgency;
    try {
      while (this.#free === 0 || (urgency === 0 && this.#urgentWaiting > 0)) {
        await once(this.#events, 'changed', { signal }).catch(() => signal.throwIfAborted());
      }
    } finally {
      this.#urgentWaiting -= urgency;
      // Those that stood back may find another core free.
      if (urgency > 0) this.#events.emit('changed');
    }
    const threads = Math.min(maxThreads, this.#free, Math.ceil(this.total / this.#tasks));
    this.#free -= threads;
    try {
      return await work(threads);
    } finally {
      this.#free += threads;
      this.#events.emit('changed');
    }
  }
}
