import type { Run } from '../../jobs/records/run-record.ts';
import { type Change, decode, encode, type Records, type Transaction } from './ledger.ts';

/** A run's revision changes whenever the run does. One that does not exist has the empty revision. */
export interface RunRead {
  run: Run | undefined;
  revision: string;
}

/** A record as it is stored. An empty text stands for no record. */
export interface RecordText {
  kind: string;
  key: string;
  text: string;
}

export interface Commit {
  read: { runs: { id: string; revision: string }[]; records: RecordText[] };
  written: { runs: Run[]; records: RecordText[] };
}

/** Reads and writes single runs and records, and transactions over several, for a ledger that can compare and set. */
export abstract class TransactionalLedger {
  protected abstract readRun(id: string): Promise<RunRead>;
  protected abstract readRecord(kind: string, key: string): Promise<string>;
  /** Writes everything, or nothing if something that was read has changed since. */
  protected abstract commit(commit: Commit): Promise<boolean>;

  #begin({ read, written }: Commit): Transaction {
    return {
      run: async (id) => {
        const { run, revision } = await this.readRun(id);
        read.runs.push({ id, revision });
        return run;
      },
      get: async (kind, key) => {
        const text = await this.readRecord(kind, key);
        read.records.push({ kind, key, text });
        return text ? decode(text) : undefined;
      },
      putRun(run) {
        written.runs.push(run);
      },
      put(kind, key, value) {
        written.records.push({ kind, key, text: value === null ? '' : encode(value) });
      },
    };
  }

  async transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    for (;;) {
      const commit: Commit = { read: { runs: [], records: [] }, written: { runs: [], records: [] } };
      const result = await work(this.#begin(commit));
      const { runs, records } = commit.written;
      if (runs.length + records.length === 0 || (await this.commit(commit))) return result;
    }
  }

  createRun(run: Run): Promise<boolean> {
    return this.commit({
      read: { runs: [{ id: run.id, revision: '' }], records: [] },
      written: { runs: [run], records: [] },
    });
  }

  async run(id: string): Promise<Run | undefined> {
    return (await this.readRun(id)).run;
  }

  updateRun(id: string, change: (run: Run) => Run | undefined): Promise<Run | undefined> {
    return this.transact(async (transaction) => {
      const current = await transaction.run(id);
      const run = current && change(current);
      if (run) transaction.putRun(run);
      return run;
    });
  }

  async get<K extends keyof Records>(kind: K, key: string): Promise<Records[K] | undefined> {
    const text = await this.readRecord(kind, key);
    return text ? decode(text) : undefined;
  }

  update<K extends keyof Records>(kind: K, key: string, change: Change<Records[K]>): Promise<Records[K] | undefined> {
    return this.transact(async (transaction) => {
      const current = await transaction.get(kind, key);
      const next = change(current);
      if (next === undefined) return current;
      transaction.put(kind, key, next);
      return next ?? undefined;
    });
  }
}
