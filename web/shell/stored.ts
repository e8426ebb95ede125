import { useSyncExternalStore } from 'react';

/** A value that outlives a reload, that all tabs share, and that components can follow. */
export class Stored<T> {
  readonly #key: string;
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(name: string, initial: T) {
    this.#key = `unionyard.${name}`;
    const read = (): T => JSON.parse(localStorage.getItem(this.#key) ?? 'null') ?? initial;
    this.#value = read();
    // Only other tabs get this event. Its key is null when the whole storage was cleared.
    window.addEventListener('storage', ({ key }) => {
      if (key === this.#key || key === null) this.#take(read());
    });
  }

  #take(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  get = (): T => this.#value;

  set = (value: T): void => {
    this.#take(value);
    localStorage.setItem(this.#key, JSON.stringify(value));
  };

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export const useStored = <T>(stored: Pick<Stored<T>, 'get' | 'subscribe'>): T =>
  useSyncExternalStore(stored.subscribe, stored.get);
