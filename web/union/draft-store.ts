import { BLANK, type Draft } from './draft.ts';
import { type History, historyOf, redone, undone, withStep } from './history.ts';

const KEY = 'unionyard.draft';

/** Keys that are pressed in it edit its own text. */
export const isTextField = (target: unknown): boolean =>
  target instanceof Element && target.matches('textarea, input:not([type=checkbox], [type=radio])');

/**
 * The draft of this tab, with its steps. It lies in the tab's own storage, which no other tab can overwrite.
 * A new tab starts with a copy of the draft that was changed last, so closing the browser loses nothing.
 */
export class DraftStore {
  readonly #listeners = new Set<() => void>();
  #history: History<Draft>;
  /** Stands for the typing since the focus last moved. */
  #typing = Symbol();

  constructor() {
    const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? JSON.stringify(BLANK);
    sessionStorage.setItem(KEY, stored);
    this.#history = historyOf(JSON.parse(stored));
    window.addEventListener('focusin', () => {
      this.#typing = Symbol();
    });
  }

  get = (): Draft => this.#history.present;
  history = (): History<Draft> => this.#history;

  /** Changes that share a `gesture` are undone together, as is what is typed into one field. */
  set = (draft: Draft, gesture?: unknown): void => {
    const typing = isTextField(document.activeElement) ? this.#typing : undefined;
    this.#moveTo(withStep(this.#history, draft, gesture ?? typing));
  };

  undo = (): void => this.#moveTo(undone(this.#history));
  redo = (): void => this.#moveTo(redone(this.#history));

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  #moveTo(history: History<Draft>): void {
    if (history === this.#history) return;
    this.#history = history;
    for (const listener of this.#listeners) listener();
    const text = JSON.stringify(history.present);
    sessionStorage.setItem(KEY, text);
    localStorage.setItem(KEY, text);
  }
}
