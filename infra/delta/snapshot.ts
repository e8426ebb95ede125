import { must } from '../../jobs/errors.ts';
import { type Action, type Add, type MetaData, type Protocol, pathOf, type Remove, type Txn } from './actions.ts';

/** What a table holds after a commit: the actions up to it, of which the last one on each thing counts. */
export class Snapshot {
  /** -1 before the first. */
  commit = -1;
  /** The commit whose checkpoint it was read from, or 0. */
  checkpointed = 0;
  /** By path. */
  readonly files = new Map<string, Add>();
  readonly removed = new Map<string, Remove>();
  /** By `appId`. */
  readonly txns = new Map<string, Txn>();
  #protocol: Protocol | undefined;
  #metaData: MetaData | undefined;

  get exists(): boolean {
    return this.#protocol !== undefined && this.#metaData !== undefined;
  }

  get protocol(): Protocol {
    return must(this.#protocol);
  }

  get metaData(): MetaData {
    return must(this.#metaData);
  }

  apply(commit: number, actions: Action[]): void {
    this.commit = commit;
    // A commit's actions have no order. One that removes a file and adds it again has changed its deletion vector.
    for (const { remove } of actions) {
      if (!remove) continue;
      this.files.delete(pathOf(remove));
      this.removed.set(pathOf(remove), remove);
    }
    for (const { add, protocol, metaData, txn } of actions) {
      if (protocol) this.#protocol = protocol;
      if (metaData) this.#metaData = metaData;
      if (txn) this.txns.set(txn.appId, txn);
      if (!add) continue;
      this.removed.delete(pathOf(add));
      this.files.set(pathOf(add), add);
    }
  }

  /** The fewest actions that give this snapshot. */
  actions(): Action[] {
    return [
      { protocol: this.protocol },
      { metaData: this.metaData },
      ...[...this.txns.values()].map((txn) => ({ txn })),
      ...[...this.files.values()].map((add) => ({ add: { ...add, dataChange: false } })),
      ...[...this.removed.values()].map((remove) => ({ remove: { ...remove, dataChange: false } })),
    ];
  }
}
