import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Bench, TINY } from '../support/in-process.ts';

const linesOf = async (bench, job) => (await bench.export(job, { format: 'jsonl' })).bytes.toString();

test('every value is written as JSON that says all of it', async () => {
  const bench = await new Bench().parquet(
    'a.parquet',
    String.raw`SELECT 9007199254740993 AS "n""", 1234567890123456.78 AS d, ['nan'::DOUBLE, 'inf', '-inf', 1e300, NULL] AS f,
      {'a': 0.1234::DECIMAL(4,4), 'b': [19.90]} AS o, '\x00\xFF'::BLOB AS b, MAP {1: DATE '2026-01-31'} AS m,
      TIMESTAMPTZ '2026-01-31 10:00:00.5+01' AS t, 'a,"' || chr(10) AS s, ('{"k":' || chr(10) || '1.10}')::JSON AS j,
      '[NaN]'::JSON AS lenient, NULL::STRUCT(a DOUBLE) AS nothing`,
  );
  const line = await linesOf(bench, { sources: ['a.parquet'] });
  expect(line).toBe(
    String.raw`{"n\"":9007199254740993,"d":1234567890123456.78,"f":["NaN","Infinity","-Infinity",1e+300,null],` +
      '"o":{"a":0.1234,"b":[19.90]},"b":"AP8=","m":{"1":"2026-01-31"},"t":"2026-01-31T09:00:00.5Z",' +
      String.raw`"s":"a,\"\n","j":{"k":1.10},"lenient":"[NaN]","nothing":null}` +
      '\n',
  );
  expect((await bench.union({ sources: [{ path: 'a.parquet', columns: ['o'] }] })).rows).toEqual([
    ['{"a":0.1234,"b":[19.90]}'],
  ]);
});

test('parts are joined in order, and their rows are checked', async () => {
  const bench = new Bench({ 'a.csv': 'id,code\n2,007\n', 'b.csv': 'id,code\n1,\n1,\n' }, { env: TINY });
  const sources = ['a.csv', 'b.csv'];
  const sorted = { sources, operation: 'distinct', orderBy: ['id'] };
  expect(await linesOf(bench, { ...sorted, checks: { unique: ['id'] } })).toBe(
    '{"id":1,"code":null}\n{"id":2,"code":"007"}\n',
  );
  await expect(linesOf(bench, { ...sorted, checks: { notNull: ['code'] } })).rejects.toThrow(/code/);
  await expect(linesOf(bench, { sources, checks: { unique: ['id'] } })).rejects.toThrow(/id/);
  expect(await linesOf(bench, { sources: [{ path: 'a.csv', where: 'id > 2' }] })).toBe('');
});

test('the command writes it by the name of the output, and imports it', async () => {
  const bench = new Bench({ 'a.json': '[{"id":1,"tags":["x"]}]' });
  const line = '{"id":1,"tags":["x"]}\n';
  await bench.json('union', 'a.json', '-o', 'out.jsonl.gz');
  expect(gunzipSync(readFileSync(bench.path('out.jsonl.gz'))).toString()).toBe(line);
  await bench.json('datasets', 'import', 'w/c/raw', 'a.json', 'out.jsonl.gz');
  expect(await linesOf(bench, { sources: [{ dataset: 'w/c/raw' }] })).toBe(line + line);
});
