import { expect, test } from 'vitest';
import { Bench, OUT } from '../support/in-process.ts';

const aboutSpark = ({ diagnostics = [] }) => diagnostics.filter(({ code }) => code.startsWith('spark_refuses'));

function withFixes(job, notices) {
  const fixed = { ...job, types: { ...job.types }, rename: { ...job.rename } };
  for (const { fix } of notices) {
    if (fix.kind === 'type') fixed.types[fix.column] = fix.type;
    else fixed.rename[fix.from] = fix.to;
  }
  return fixed;
}

test('times from text are microseconds, unless a value is finer', async () => {
  const bench = new Bench({ 'a.csv': 'even,fine\n2026-01-01T00:00:00.123456000,2026-01-01T00:00:00.123456789\n' });
  const run = await bench.publish({ sources: ['a.csv'] });
  expect(await bench.types()).toEqual({ even: 'timestamp', fine: 'timestamp_ns' });
  expect(aboutSpark(run)).toMatchObject([
    { column: 'fine', message: expect.stringMatching(/Spark 3.5 and 4.1 refuse.*"types: {fine: text}"/) },
  ]);
});

test.each(['replace', 'append', 'merge'])('each fix works, also on what is published: %s', async (mode) => {
  const bench = new Bench();
  const columns = `1 AS k, '2026-01-01 00:00:00.123456789'::TIMESTAMP_NS AS ns, '10:11:12.5'::TIME AS clock,
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::UUID AS uid, INTERVAL 1 DAY AS span, [ns] AS several`;
  await bench.parquet('in/a.parquet', `SELECT ${columns}`);
  bench.write({ 'in/b.csv': 'k,K,K_2\n2,3,4\n' });
  const job = { name: 'j', sources: ['in/'], key: mode === 'merge' ? ['k'] : undefined, target: { mode } };
  const notices = aboutSpark(await bench.publish(job));
  expect(notices.map(({ column }) => column)).toEqual(['ns', 'clock', 'uid', 'span', 'several', 'K']);
  expect(
    aboutSpark(await bench.plan({ ...job, target: { workspace: 'w', collection: 'c', dataset: 'new', mode } })),
  ).toEqual(notices);
  const rows = await bench.rows();

  expect(aboutSpark(await bench.publish(withFixes(job, notices)))).toEqual([]);
  expect(await bench.types()).toEqual({
    k: 'integer',
    ns: 'text',
    clock: 'text',
    uid: 'text',
    span: 'text',
    several: 'text',
    K_3: 'integer',
    K_2: 'integer',
  });
  expect(await bench.rows()).toEqual(rows);
  expect(rows[0][1]).toBe('2026-01-01T00:00:00.123456789');
});

test('a declared type stays, and a coarser one can be asked for', async () => {
  const bench = await new Bench().parquet('a.parquet', "SELECT '2026-01-01 00:00:00.5'::TIMESTAMP_NS AS t");
  expect((await bench.cli('union', 'a.parquet', '-o', 'b.parquet')).stderr).toContain('--types t=timestamp does too');
  expect((await bench.cli('union', 'a.parquet', '-o', 'b.csv')).stderr).not.toContain('Spark');
  const job = { name: 'j', sources: ['a.parquet'], target: { mode: 'append' } };
  await bench.publish(job);
  expect(await bench.types(OUT)).toEqual({ t: 'timestamp_ns' });
  await bench.publish({ ...job, types: { t: 'timestamp' } });
  expect(await bench.types(OUT)).toEqual({ t: 'timestamp' });
});

test.each([
  ['an added column', { add: { ID: 'id + 1' } }],
  ['a renamed column', { rename: { v: 'ID' } }],
  ['the column of the file', { fileColumn: 'ID' }],
])('the advice for the name of %s works', async (_, keys) => {
  const bench = new Bench({ 'a.csv': 'id,v\n1,2\n' });
  const [notice] = aboutSpark(await bench.publish({ sources: ['a.csv'], ...keys }));
  expect(notice.message).toContain('Give it another name where the job names it');
  expect(notice.fix).toBeUndefined();
});
