import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const rows = gzipSync(`1,${'2'.repeat(2 ** 14)}x\n`.repeat(2 ** 10));
const bench = new Bench(
  {
    'in/ok.csv': 'a,b\n1,2\n',
    'in/wide.csv': `${Array.from({ length: 5001 }, (_, at) => `c${at}`)}\n`,
    'in/long-header.csv': 'a'.repeat(40 * 2 ** 20),
    'in/long-row.csv': `a,b\n${'1,2\n'.repeat(50_000)}1,${'x'.repeat(17 * 2 ** 20)}\n`,
    'in/bomb.csv.gz': Buffer.concat([gzipSync('a,b\n'), ...Array(20).fill(rows)]),
  },
  { env: { UNIONYARD_TOKEN: TOKEN } },
);
let client = new Client({ url: '', token: '' });
const nested = (depth) => (depth === 0 ? { rows: [{ a: 1 }] } : { sources: [nested(depth - 1)] });
const file = (name, more) => ({ path: bench.path(`in/${name}`), ...more });

beforeAll(async () => {
  client = new Client({ url: (await bench.start('serve')).url, token: TOKEN });
});

test.each([
  ['sources', Array(10_001).fill({ dataset: 'w/c/d' }), /more than 10000 sources/],
  ['nesting', [nested(40)], /more than 32 deep/],
  ['columns', [file('wide.csv')], /5,001 columns; the limit is 5000/],
  ['a header', [file('long-header.csv')], /16 MiB/],
  ['a row', [file('long-row.csv')], /line 50002: the row is longer than the limit of 16 MiB/],
  ['expansion', [file('bomb.csv.gz')], /expands to more than 500 times/],
  ['an expression', [file('ok.csv', { where: `a = 1${' or a = 1'.repeat(2000)}` })], /limit of 10000 characters/],
  ['brackets', [file('ok.csv', { where: `${'('.repeat(4000)}true${')'.repeat(4000)}` })], /nested too deeply/],
])('past the limit on %s comes a refusal that states it', async (_, sources, message) => {
  const outcome = client.submit({ sources, target: TARGET }).then(async ({ run }) => (await client.wait(run.id)).error);
  expect((await outcome.catch((error) => error)).message).toMatch(message);
  expect(bench.files('store/w')).toEqual([]);
});

test('an upload that announces too much is refused before it is sent', async () => {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'text/csv', 'content-length': 6 * 2 ** 30 };
  const asking = request(`${bench.env.UNIONYARD_URL}/api/datasets/w/c/d/files/a.csv`, { method: 'PUT', headers });
  asking.on('error', () => {}).write('a,b\n');
  const [reply] = await once(asking, 'response');
  asking.destroy();
  expect([reply.statusCode, bench.files('store/w')]).toEqual([413, []]);
});

test('an upload that is cancelled on its way leaves no file', async () => {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'text/csv', 'content-length': 2 ** 20 };
  const asking = request(`${bench.env.UNIONYARD_URL}/api/datasets/w/c/d/files/a.csv`, { method: 'PUT', headers });
  asking.on('error', () => {}).write('a,b\n1,2\n');
  const drafts = () => bench.files('store/_unionyard/drafts');
  await expect.poll(drafts).toHaveLength(1);
  asking.destroy();
  await expect.poll(drafts).toEqual([]);
  expect(bench.files('store/w')).toEqual([]);
});

test('YAML whose aliases multiply is refused', async () => {
  const levels = Array.from(
    { length: 12 },
    (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`).join(', ')}]`,
  );
  bench.write({ 'job.yaml': ['k0: &k0 [x]', ...levels].join('\n') });
  expect(await bench.cli('plan', 'job.yaml')).toMatchObject({ code: 1, stderr: expect.stringMatching(/alias/) });
});
