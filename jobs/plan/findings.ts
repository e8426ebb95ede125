import type { Example } from '../cells/profile.ts';
import type { Diagnostic, Fix } from '../diagnostics.ts';
import { diagnostic } from '../diagnostics.ts';

/** Collects what stands in a job's way and what its author should know, so that all of it is said at once. */
export class Findings {
  readonly conflicts: Diagnostic[] = [];
  readonly notices: Diagnostic[] = [];
  /** The conflicts that rest on a guessed type. */
  readonly guessed = new Set<Diagnostic>();
  /** Values that a message quotes without a line. Whoever can read the files finds the lines and maps again. */
  readonly unplaced: { file: string; example: Example }[] = [];
  /** A type hangs on a doubt that cells not yet seen might lift. */
  doubtful = false;
  readonly #lookups = new Map<string, { key: string; column: string; found: boolean; complaints: Diagnostic[] }>();
  readonly #said = new Set<string>();

  conflict(found: Diagnostic): void {
    if (this.#isNew(found.message)) this.conflicts.push(found);
  }

  /** A conflict that might not be one if a column had another type than its first cells suggest. */
  typeConflict(found: Diagnostic): void {
    this.doubtful = true;
    this.guessed.add(found);
    this.conflict(found);
  }

  notice(found: Diagnostic): void {
    if (this.#isNew(found.message)) this.notices.push(found);
  }

  /**
   * Notes whether a source has a column that one of its settings names. Several sources often share a setting, so a name
   * that is missing is a conflict only if none of them has it.
   */
  lookUp(key: string, column: string, complaint?: string, fix?: Fix): void {
    const id = `${key} ${column}`;
    const lookup = this.#lookups.get(id) ?? { key, column, found: false, complaints: [] };
    if (complaint === undefined) lookup.found = true;
    else lookup.complaints.push(diagnostic('missing_column', `${key}: ${complaint}`, { column, fix }));
    this.#lookups.set(id, lookup);
  }

  closeLookups(): void {
    for (const { key, found, complaints } of this.#lookups.values()) {
      const tolerated = found && ['columns', 'exclude', 'rename', 'types'].includes(key);
      if (!tolerated) for (const each of complaints) this.conflict(each);
      else if (key === 'columns') for (const each of complaints) this.notice(each);
    }
  }

  #isNew(message: string): boolean {
    if (this.#said.has(message)) return false;
    this.#said.add(message);
    return true;
  }
}
