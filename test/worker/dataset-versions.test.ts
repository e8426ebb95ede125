import { expect, test } from 'vitest';
import { Bench, sorted } from '../support/in-process.ts';

const STOCK = 'w/c/stock';
const CHANGES = {
  name: 'changes',
  sources: [{ dataset: STOCK, version: 'previous' }, { dataset: STOCK }],
  operation: 'diff',
  key: ['id'],
};

function stocked(format = 'parquet', options = {}) {
  const bench = new Bench({}, options);
  const deliver = (...amounts) =>
    bench.publish({
      name: 'stock',
      sources: [{ rows: amounts.map((n, at) => ({ id: at + 1, n })) }],
      target: { dataset: 'stock', format },
    });
  return { bench, deliver };
}

test.each([
  ['parquet', false],
  ['csv', false],
  ['parquet', true],
  ['csv', true],
])('a %s dataset is compared with its previous version, wherever that has moved (S3: %s)', async (format, onS3) => {
  const { bench, deliver } = stocked(format, { onS3 });
  await deliver(10, 20);
  await deliver(10, 21, 30);
  await bench.publish(CHANGES);
  expect(sorted(await bench.rows())).toEqual(
    sorted([
      ['changed', '2', 'n', '20', '21'],
      ['added', '3', null, null, '30'],
    ]),
  );
  await bench.run(CHANGES);
  expect((await bench.catalog.current('w/c/out')).number).toBe(1);

  await deliver(10, 21);
  await bench.publish(CHANGES);
  expect(await bench.rows()).toEqual([['removed', '3', null, '30', null]]);
  const second = await bench.union({ sources: [{ dataset: STOCK, version: 2 }], sourceColumn: 'from' });
  expect(second.rows.at(-1)).toEqual(['stock@2', '3', '30']);
});

test('a version that is still to come, or no longer kept, is named', async () => {
  const { bench, deliver } = stocked();
  const read = (source) => bench.union({ sources: [{ dataset: STOCK, ...source }, { rows: [{ id: 0 }] }] });
  await expect(read({ version: 1 })).rejects.toThrow(/There is no dataset w\/c\/stock/);
  await deliver(1);
  await expect(read({ version: 'previous' })).rejects.toThrow(/has no previous version yet: it is at version 1/);
  await expect(read({ version: 5 })).rejects.toThrow(/has no version 5 yet/);
  await bench.publish({ ...CHANGES, sources: [{ ...CHANGES.sources[0], optional: true }, { dataset: STOCK }] });
  expect(await bench.rows()).toEqual([['added', '1', null, null, '1']]);

  await deliver(2);
  await deliver(3);
  await expect(read({ version: 1, optional: true })).rejects.toThrow(
    /Version 1 of w\/c\/stock is no longer kept.*keepVersions/,
  );
});

test('only a published dataset has versions, and never the one that the job writes', async () => {
  const { bench, deliver } = stocked();
  await deliver(1);
  await deliver(2);
  await bench.catalog.store.put(`${bench.store}/w/c/plain/a.csv`, Buffer.from('id\n1\n'));
  await expect(bench.union({ sources: [{ dataset: 'w/c/plain', version: 1 }] })).rejects.toThrow(/has no versions/);
  await expect(bench.union({ sources: [{ path: 'a.csv', version: 1 }] })).rejects.toThrow(
    /applies only to a "dataset"/,
  );
  const own = { sources: [{ dataset: STOCK, version: 'previous' }], target: { dataset: 'stock' } };
  await expect(bench.publish(own)).rejects.toThrow(/one of the job's own sources/);
});
