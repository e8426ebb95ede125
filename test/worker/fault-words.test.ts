import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { explain } from '../../jobs/errors.ts';
import { Engine } from '../../worker/engine/engine.ts';
import { explainEngine } from '../../worker/engine/engine-errors.ts';
import { Bench, never, sql } from '../support/in-process.ts';

const WORDS = [
  'Out of Memory Error: x',
  'x: No space left on device',
  'ENOSPC',
  'Disk quota exceeded',
  'unionyard cannot convert: x',
];

async function failureOf(query) {
  const engine = new Engine({ threads: 1, memory: 2 ** 24, folder: new Bench().folder, readable: [], signal: never });
  return engine
    .rows(query)
    .catch(explainEngine)
    .finally(() => engine.close());
}

test.for(WORDS)('a cell, a column or a file that says "%s" is only text', async (words) => {
  const bench = new Bench({ [`${words}.csv`]: `id,${words}\n1,${words}\n`, 'a.csv': `v\n${words}\n` });
  for (const source of [
    { path: `${words}.csv`, types: { [words]: 'integer' } },
    { path: 'a.csv', where: 'cast(v as integer) > 0' },
  ]) {
    const { error } = await bench.run({ sources: [source] });
    expect(error).toEqual({ code: 'bad_data', message: expect.stringContaining(words) });
  }
  expect((await failureOf(`SELECT '${words}'::INT`)).message).toMatch(/^The rows cannot be computed: Conversion/);
  const tooLong = await writeFile(bench.path(`${'x'.repeat(300)}${words}`), '').catch(explain);
  expect([tooLong.code, explain(new Error(`EACCES ${words}`)).code]).toEqual(['internal', 'internal']);
});

test('the engine running out of memory is still told as that', async () => {
  expect((await failureOf('SELECT list(range) FROM range(100000000)')).code).toBe('limit');
});

test.runIf(existsSync('/dev/full'))('a full disk is still told as that, whoever meets it', async () => {
  const writes = [
    () => writeFile('/dev/full', 'x'),
    () => sql("COPY (FROM range(100000)) TO '/dev/full' (FORMAT parquet, USE_TMP_FILE false)"),
  ];
  for (const write of writes) expect((await write().catch(explain)).message).toMatch(/^A disk is full/);
});
