import { useSyncExternalStore } from 'react';

/** A value that outlives a reload, and that components can follow. */
export class Stored<T> {
  readonly #key: string;
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(name: string, initial: T) {
    this.#key = `unionyard.${name}`;
    this.#value = JSON.parse(localStorage.getItem(this.#key) ?? 'null') ?? initial;
  }

  get = (): T => this.#value;

  set = (value: T): void => {
    this.#value = value;
    for (const listener of this.#listeners) listener();
    localStorage.setItem(this.#key, JSON.stringify(value));
  };

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export const useStored = <T>(stored: Pick<Stored<T>, 'get' | 'subscribe'>): T =>
  useSyncExternalStore(stored.subscribe, stored.get);
