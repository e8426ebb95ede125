import { describe, expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const FIRST = 'id,v\n1,1.5\n';
const DIFFERENT = [
  ['id\n2\n', /strict: .*b.csv lacks v/],
  ['id,v,w\n2,1.5,x\n', /strict: .* lacks w, which .*b.csv has/],
  ['ID,v\n2,1.5\n', /strict: .*b.csv lacks id/],
  ['v,id\n1.5,2\n', /strict: .*b.csv has its columns in another order/],
  ['id,v\n2,x\n', /strict: v is decimal\(\d+,1\) in .* and text in .*b.csv/],
];
const ALIKE = ['id,v\n2,2.25\n', 'id,v\n2,3\n', 'id,v\n2,\n', 'id,v\n2,NA\n'];

describe('the files of one folder', () => {
  const union = (second, source = {}) =>
    new Bench({ 'd/a.csv': FIRST, 'd/b.csv': second }).union({ sources: [{ path: 'd', ...source }], strict: true });

  test.each(DIFFERENT)('%j is refused', (second, message) => expect(union(second)).rejects.toThrow(message));

  test.each([
    ...ALIKE.map((second) => [second, {}]),
    ['id,v\n2,x\n', { types: { v: 'text' } }],
    ['id,v,w\n2,1,x\n', { exclude: ['w'] }],
    ['v,id\n1,2\n', { columns: ['id', 'v'] }],
  ])('%j with %j is taken', async (second, source) => {
    expect((await union(second, source)).rows.map(([id]) => id)).toEqual(['1', '2']);
  });

  test('a difference far into a file is found', () =>
    expect(union(`id,v\n${'2,1.5\n'.repeat(100_000)}3,x\n`)).rejects.toThrow(/strict: v is/));

  test('Parquet files must state the same type', async () => {
    const bench = await new Bench().parquet('d/a.parquet', 'SELECT 1::INTEGER AS n');
    await bench.parquet('d/b.parquet', 'SELECT 1::BIGINT AS n');
    await expect(bench.union({ sources: ['d'], strict: true })).rejects.toThrow(
      /n is int32 in .*a.parquet and integer in .*b.parquet/,
    );
  });
});

describe.each(['append', 'replace'])('the target, in mode %s', (mode) => {
  async function secondRun(second, more = {}) {
    const bench = new Bench({ 'd/a.csv': FIRST, 'd/b.csv': '' });
    const job = { name: 'j', sources: ['d'], strict: true, target: { mode } };
    await bench.publish(job);
    bench.write({ 'd/b.csv': second, ...(mode === 'replace' && { 'd/a.csv': '' }) });
    return bench.publish({ ...job, ...more });
  }

  test.each(DIFFERENT)('%j is refused', (second, message) => expect(secondRun(second)).rejects.toThrow(message));

  test.each(ALIKE)('%j is taken', async (second) => {
    expect((await secondRun(second)).version).toBe(2);
  });

  test('a declared type is a change that was asked for', async () => {
    expect((await secondRun('id,v\n2,x\n', { types: { v: 'text' } })).version).toBe(2);
  });
});
