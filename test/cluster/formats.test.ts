import { gzipSync } from 'node:zlib';
import { expect, inject, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, TARGET, TINY } from '../support/in-process.ts';
import { workbookOf } from '../support/workbooks.ts';
import { TOKEN } from '../support/yard.mjs';
import { zipOf } from '../support/zip.ts';

test('workers append and merge uploads of every format, loose and zipped, and the result downloads as a workbook', async () => {
  const yard = new Bench({}, { onS3: true, redis: inject('redis'), env: { ...TINY, UNIONYARD_TOKEN: TOKEN } });
  await yard.start('scheduler');
  await Promise.all([1, 2].map(() => yard.start('worker', ['--cores', '1'])));
  const client = new Client({ url: yard.env.UNIONYARD_URL, token: TOKEN });

  async function oneOfEach(id: number, amount: string) {
    await yard.parquet('one.parquet', `SELECT ${id + 1} AS id, ${amount} AS amount, '007' AS code`);
    const object = (at: number) => `{"id":${id + at},"amount":${amount},"code":"007"}`;
    return {
      'a.csv': `id;amount;code\n${id};${amount.replace('.', ',')};007\n`,
      'b.parquet': await yard.catalog.store.get(yard.path('one.parquet')),
      'c.xlsx': await workbookOf({
        S: [
          ['id', 'amount', 'code'],
          [id + 2, Number(amount), '007'],
        ],
      }),
      'd.jsonl.gz': gzipSync(object(3)),
      'e.json': `[${object(4)}]`,
    };
  }
  async function deliver(day: number, amount: string) {
    const files = { ...(await oneOfEach(0, amount)), 'f.zip': zipOf(await oneOfEach(5, amount)) };
    for (const [name, content] of Object.entries(files))
      await client.upload('w/c/mixed', `${day}${name}`, new Blob([content]));
    for (const [mode, more] of Object.entries({ append: {}, merge: { key: ['id'] } })) {
      const target = { ...TARGET, dataset: `mixed-${mode}`, mode };
      const job = yard.definition({ name: mode, sources: [{ dataset: 'w/c/mixed' }], target, ...more });
      const run = await client.wait((await client.submit(job)).run.id);
      expect(run).toMatchObject({ error: null, sources: [{ files: 10, read: 10 }] });
    }
  }
  const rowsWith = (amount: string) => Array.from({ length: 10 }, (_, id) => [String(id), amount, '007']);

  await deliver(1, '1.25');
  await deliver(2, '2.75');
  expect(await yard.rows('w/c/mixed-append')).toEqual([...rowsWith('1.25'), ...rowsWith('2.75')]);
  const download = await fetch(`${yard.env.UNIONYARD_URL}/api/datasets/w/c/mixed-merge/download?format=xlsx`, {
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  const copy = new Bench({ 'merged.xlsx': Buffer.from(await download.arrayBuffer()) });
  expect((await copy.union({ sources: ['merged.xlsx'] })).rows.sort()).toEqual(rowsWith('2.75'));
});
