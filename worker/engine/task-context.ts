import type { Store } from '../../infra/store/store.ts';

/** What every step of a task has at hand. */
export interface TaskContext {
  store: Store;
  /** Its scratch folder, which is removed when it ends. */
  folder: string;
  signal: AbortSignal;
  /** A name for a table, a sequence or a file. */
  newName(): string;
}

/** A path in the scratch folder that is not yet used. */
export const newPath = ({ folder, newName }: TaskContext): string => `${folder}/${newName()}`;
