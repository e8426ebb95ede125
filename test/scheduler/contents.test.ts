import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, OUT, parseCsv, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const WIDEST = `0.${'1234567890'.repeat(3)}12345670`;
const schedule = { cron: '0 0 1 1 *' };

test('the API tells what datasets are made of and which jobs use them, and keeps the spelling of nested numbers', async () => {
  const files = { 'in/a.csv': 'id,n\n1,10\n2,9\n3,10\n4,\n', 'store/w/raw/eu/1.csv': 'id\n1\n' };
  const bench = new Bench(files, { env: { UNIONYARD_TOKEN: TOKEN } });
  await bench.parquet(
    'store/w/c/nested/1.parquet',
    `SELECT [19.90] l, {'r': -0.1230::DECIMAL(4,4)} s, MAP {0.10::DECIMAL(2,2): 1.50} m,
       ['${WIDEST}'::DECIMAL(38,38)] w, '-${WIDEST}'::DECIMAL(38,38) v, range(1000) long`,
  );
  await bench.run({ sources: ['in/a.csv'], target: { partitionBy: ['n'] } });
  const { url } = await bench.start('serve');
  const client = new Client({ url, token: TOKEN });

  const spelt = ['[19.90]', '{"r":-0.1230}', '{"0.10":1.50}', `[${WIDEST}]`, `-${WIDEST}`];
  const { rows } = await client.preview({ sources: [{ dataset: 'w/c/nested' }] });
  expect(rows).toEqual([[...spelt, expect.stringMatching(/^\[0,1,2,.*\d…$/)]]);
  expect(parseCsv(await (await client.download('w/c/nested')).text())[1].slice(0, -1)).toEqual(spelt);

  const first = await client.partitions(OUT, { limit: 2 });
  expect(first.total).toBe(3);
  expect(first.partitions).toMatchObject([
    { values: ['9'], rows: 1 },
    { values: ['10'], rows: 2 },
  ]);
  const last = await client.partitions(OUT, { cursor: first.next });
  expect(last).toMatchObject({ partitions: [{ values: [null], rows: 1, parts: 1 }], next: null });
  const { parts } = await client.parts(OUT);
  expect(parts.map(({ name }) => name).sort()).toEqual(
    bench.files(`store/${OUT}`).filter((name) => name !== '_SUCCESS'),
  );
  await bench.run({
    sources: [{ path: 'in/a.csv', where: 'id > 1' }],
    target: { partitionBy: ['n'], mode: 'replace' },
  });
  await expect(client.partitions(OUT, { cursor: first.next })).rejects.toMatchObject({ code: 'overtaken' });
  await expect(client.parts(OUT, { cursor: 'x' })).rejects.toMatchObject({ code: 'usage' });
  await expect(client.parts('w/raw/eu')).rejects.toThrow('has no parts');

  const save = (name, job) =>
    client.submit(bench.definition({ name, target: { ...TARGET, dataset: name }, schedule, ...job }));
  await save('by-path', { sources: ['in/a.csv', 'store/w/raw/*/*.csv'], errorsInto: 'w/c/bad' });
  await save('by-table', { sources: [{ table: 'e*' }], schedule: { after: ['by-path'] } });
  expect(await client.lineage()).toEqual([
    {
      job: 'by-path',
      reads: ['w/raw/eu'],
      paths: [bench.path('in/a.csv')],
      writes: 'w/c/by-path',
      errorsInto: 'w/c/bad',
      after: [],
    },
    { job: 'by-table', reads: ['w/raw/eu'], paths: [], writes: 'w/c/by-table', errorsInto: null, after: ['by-path'] },
  ]);
});
