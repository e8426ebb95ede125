import { expect, test } from 'vitest';
import { Bench } from '../../support/in-process.ts';

const bench = new Bench({ 't/T.csv': 'x,y,at\n7,a,2026-03-14\n' });
const job = (dialect, query) => ({ dialect, query, in: './t' });
const result = async (dialect, query) => (await bench.union(job(dialect, query))).text.trim().replace('\n', '|');

test.each([
  [
    'kql',
    'T | project x | extend a = x / 2, b = x / 100.0, c = x * 3 / 2, d = todouble(x) / 2',
    'x,a,b,c,d|7,3,0.07,10,3.5',
  ],
  ['kql', 'T | extend x = x + 1 | extend x = x * 2 | where x > 15 | project x', 'x|16'],
  ['kql', 'T | where x == 7 | extend x = 1 | project x', 'x|1'],
  [
    'kql',
    'T | extend z = strcat(y, "-", x), m = startofmonth(at), k = iff(x > 1, "big", "small") | project z, m, k',
    'z,m,k|a-7,2026-03-01,big',
  ],
  ['kql', 'T | project-away x, at | extend x = "new"', 'y,x|a,new'],
  ['kql', 'T | summarize n = count() by y | extend twice = n * 2', 'y,n,twice|a,1,2'],
  ['spl', 'from T | eval a = x / 2, b = a + 1, c = x / 100 | fields a, b, c', 'a,b,c|3.5,4.5,0.07'],
  ['spl', 'from T | eval z = y + "-" + x, k = if(x > 9, "big", "small") | fields z, k', 'z,k|a-7,small'],
  ['spl', "from T | fields x | eval b = 1, '2' = b + 1", 'x,b,2|7,1,2'],
])('%s: %s', async (dialect, query, expected) => {
  expect(await result(dialect, query)).toBe(expected);
});

test('extend compiles to add', async () => {
  const { definition } = await bench.plan(job('kql', 'T | extend a = x * 2 | extend b = a'));
  expect(definition.sources).toMatchObject([{ add: { a: '("x" * 2)', b: '"a"' } }]);
});

test.each(['T | project y | extend z = x', 'T | project-away x | where x > 1'])(
  '%s has no x any more',
  async (query) => {
    await expect(result('kql', query)).rejects.toThrow(/has no column "x"/);
  },
);
