import { expect, test } from 'vitest';
import { UnionyardError } from '../../jobs/errors.ts';
import { Bench } from '../support/in-process.ts';

const ERRORS = 'w/c/errors';
const fileOf = (n) => ({ [`d/${n}.csv`]: `id,amount\n${n},1\n${n},bad${n}\n` });
const job = { name: 'j', sources: ['d'], types: { amount: 'integer' }, errorsInto: ERRORS };

test.for(['append', 'replace'])(
  'a run that is taken up after it committed its bad rows also records those of files that came since (%s)',
  async (mode) => {
    const bench = new Bench(fileOf(1));
    const { store, layout } = bench.services.catalog;
    const { create } = store;
    const request = { id: 'r', resumable: true };
    store.create = async (location, bytes) => {
      if (location === layout.mark('r', 0)) throw new UnionyardError('handed_over', 'The process died here.');
      return create(location, bytes);
    };
    await expect(bench.runWith(bench.services, { ...job, target: { mode } }, request)).rejects.toThrow(/died/);
    expect(await bench.rows(ERRORS)).toHaveLength(1);

    store.create = create;
    bench.write(fileOf(2));
    const { outcome } = await bench.runWith(bench.services, { ...job, target: { mode } }, request);
    const { rows } = await bench.union({ sources: [{ dataset: ERRORS, columns: ['value'] }] });
    expect([outcome.rows, outcome.news.rejected, rows.flat().sort()]).toEqual([2, 2, ['bad1', 'bad2']]);
  },
);
