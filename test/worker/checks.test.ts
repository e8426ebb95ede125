import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Bench, OUT, sql, TINY } from '../support/in-process.ts';

const job = (checks, target = {}, more = {}) => ({ name: 'j', sources: ['drop'], checks, target, ...more });
const summary = ({ checks }) => checks.map(({ check, name, status, count }) => `${name ?? check} ${status} ${count}`);
const stages = (run) => run.stages.map(({ name }) => name);
const versionOf = async (bench, dataset = OUT) => (await bench.catalog.current(dataset))?.number;

const ROW_CHECKS = {
  notNull: ['id', 'amount'],
  unique: ['id'],
  rules: { positive: 'amount > 0', known: "kind <> 'x'" },
};
const FLAWED = {
  'drop/a.csv': 'id,kind,amount\n1,a,2.50\n2,b,\n',
  'drop/b.csv': 'id,kind,amount\n3,a,-1.00\n1,,4.00\n4,a,0.00\n',
};
const FLAWS = ['id passed 0', 'amount failed 1', 'positive failed 2', 'known passed 0', 'unique failed 1'];

describe('checks of rows', () => {
  test.each([
    ['Parquet', {}],
    ['CSV', { format: 'csv' }],
    ['partition folders', { partitionBy: ['kind'] }],
  ])('name the file that a merged row was delivered in: %s', async (_, target) => {
    const bench = new Bench({
      'drop/a.csv': 'id,kind,amount\n1,a,-1\n2,b,-2\n',
      'drop/b.csv': 'id,kind,amount\n3,a,-3\n1,a,1\n',
      'drop/c.csv': 'id,kind,amount\n4,b,4\n5,a,-5\n',
    });
    const run = await bench.run(
      job({ rules: { positive: 'amount > 0' } }, { mode: 'merge', ...target }, { key: ['id'] }),
    );
    const examples = run.checks[0].examples.map(({ values, file }) => `${values.id} ${file.split('/').at(-1)}`);
    expect(examples.sort()).toEqual(['2 a.csv', '3 b.csv', '5 c.csv']);
  });

  test.each([
    ['Parquet', {}, {}, {}],
    ['CSV with decimal commas', { format: 'csv', csv: { delimiter: ';', decimal: ',' } }, {}, {}],
    ['many parts on S3', {}, {}, { onS3: true, env: TINY }],
    ['a sorted result', {}, { orderBy: ['amount'] }, { env: TINY }],
    ['an append', { mode: 'append' }, {}, {}],
  ])('name every failure and publish nothing: %s', async (_, target, more, options) => {
    const bench = new Bench(FLAWED, options);
    const run = await bench.run(job(ROW_CHECKS, target, more));
    expect([run.error.code, summary(run), await versionOf(bench)]).toEqual(['check_failed', FLAWS, undefined]);
    expect(run.error.message.split('\n')).toEqual([
      expect.stringMatching(
        /notNull.amount failed: amount is null in 1 row. First: \(id = "2", kind = "b", amount = null\)/,
      ),
      expect.stringMatching(/rules.positive failed: amount > 0 is false for 2 rows. First: \(id = "3".*; \(id = "4"/),
      expect.stringMatching(/unique failed: 1 value of \(id\).*\(id = "1", count\(\) = "2"\). Nothing was published.$/),
    ]);
  });

  test('an example names its file', async () => {
    const { checks } = await new Bench(FLAWED).run(job(ROW_CHECKS));
    expect([1, 2].map((at) => checks[at].examples[0].file.split('/').at(-1))).toEqual(['a.csv', 'b.csv']);
  });

  test.each(['csv', 'parquet'])('hold for one %s file that is joined from parts', async (format) => {
    const bench = new Bench(FLAWED, { env: TINY });
    await expect(bench.export(job(ROW_CHECKS, { format }))).rejects.toThrow(/null in 1 row.*\n.*2 rows.*\n.*1 value/);
    const passed = await bench.export(job({ unique: ['id', 'kind'], rules: { small: 'id % 5 > 0' } }, { format }));
    expect(summary(passed)).toEqual(['small passed 0', 'unique passed 0']);
  });

  test('leave a Parquet union spliced, and see the nulls of a column that a file lacks', async () => {
    const bench = new Bench();
    await bench.parquet('drop/a.parquet', 'SELECT i AS id, i % 7 AS n FROM range(9000) t(i)', 'ROW_GROUP_SIZE 4096');
    await bench.parquet('drop/b.parquet', 'SELECT i AS id FROM range(9000, 9010) t(i)');
    const failed = await bench.run(job({ notNull: ['n'], rules: { odd: 'id <> 5000' } }));
    expect(summary(failed)).toEqual(['n failed 10', 'odd failed 1']);
    const passed = await bench.publish(job({ notNull: ['id'], unique: ['id'], rules: { low: 'n + 1 < 8' } }));
    expect(passed.partitions.spliced).toBe(1);
  });

  test.each([
    ['replace', {}],
    ['append', { mode: 'append' }],
    ['append to CSV', { mode: 'append', format: 'csv' }],
  ])('hold when they are added to an unchanged job: %s', async (_, target) => {
    const bench = new Bench(FLAWED);
    await bench.publish(job(undefined, target));
    const failed = await bench.run(job(ROW_CHECKS, target));
    expect([summary(failed), failed.error.message]).toEqual([
      FLAWS,
      expect.stringContaining('w/c/out already holds 2'),
    ]);
    const passed = await bench.publish(job({ notNull: ['id'] }, target));
    expect([summary(passed), passed.version]).toEqual([['id passed 0'], 1]);
  });

  test('hold for parts that are used again', async () => {
    const bench = new Bench(FLAWED, { env: TINY });
    await bench.publish(job());
    bench.write({ 'drop/c.csv': 'id,kind,amount\n9,a,1.00\n' });
    const run = await bench.run(job(ROW_CHECKS));
    expect([run.partitions.reused > 0, summary(run)]).toEqual([true, FLAWS]);
  });

  test('unique takes in earlier appends, and reads them only if their bounds allow a repeat', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,a\n5,a\n,a\n' });
    const appending = job({ unique: ['id'], rules: { short: 'length(v) < 5' } }, { mode: 'append' });
    await bench.publish(appending);
    bench.write({ 'drop/b.csv': 'id,v\n6,b\n' });
    expect(stages(await bench.publish(appending))).not.toContain('check');
    bench.write({ 'drop/c.csv': 'id,v\n3,c\n' });
    expect(stages(await bench.publish(appending))).toContain('check');
    for (const [rows, repeated] of [
      ['5,d\n', '5'],
      [',d\n90,d\n', null],
    ]) {
      bench.write({ 'drop/d.csv': `id,v\n${rows}` });
      expect((await bench.run(appending)).checks[1].examples[0].values.id).toBe(repeated);
    }
  });

  test.each(['parquet', 'csv'])('a merge into %s is judged by the rows that win', async (format) => {
    const bench = new Bench();
    await bench.parquet(
      'drop/a.parquet',
      "SELECT i AS id, 5 AS t, 'n' || i AS code, 1 AS n FROM range(9000) t(i)",
      'ROW_GROUP_SIZE 4096',
    );
    const checks = { notNull: ['n'], unique: ['code'], rules: { positive: 'n > 0' } };
    const merging = job(checks, { mode: 'merge', format }, { key: ['id'], latestBy: 't' });
    await bench.publish(merging);
    // The first row is too old to count, and the others exchange their codes.
    bench.write({ 'drop/b.csv': 'id,t,code,n\n1,4,n2,\n3,6,n4,1\n4,6,n3,1\n' });
    expect((await bench.publish(merging)).merged).toMatchObject({ updated: 2, ignored: 1 });
    bench.write({ 'drop/c.csv': 'id,t,code,n\n7,6,n8000,-1\n9001,1,new,\n' });
    const failed = await bench.run(merging);
    expect([summary(failed), await versionOf(bench)]).toEqual([
      ['n failed 1', 'positive failed 1', 'unique failed 1'],
      2,
    ]);
  });

  test('count what DuckDB counts, whatever the statistics prove', async () => {
    const bench = new Bench();
    const columns = {
      n: ['-1', '0', '1', '2'],
      d: ['0.50', '1.00', '1.25'],
      x: ['0', '1', '0.5'],
      t: ["''", "'a'", "'é'"],
      day: ["'2026-01-01'", "'2026-01-02'"],
      stamp: ["'2026-01-01'", "'2026-01-02'", "'2026-01-01 12:00:00'"],
    };
    const types = { n: 'INTEGER', d: 'DECIMAL(9,2)', x: 'DOUBLE', t: 'TEXT', day: 'DATE', stamp: 'TIMESTAMP_MS' };
    const cellOf = (name) => fc.constantFrom(...columns[name], 'NULL', ...(name === 'x' ? ["'nan'"] : []));
    const row = fc.tuple(...Object.keys(types).map((name) => cellOf(name).map((cell) => `${cell}::${types[name]}`)));
    const simple = fc.constantFrom(...Object.keys(columns)).chain((name) => {
      const value = fc.constantFrom(...columns[name]);
      return fc.oneof(
        fc.tuple(fc.constantFrom('<', '<=', '>', '>=', '=', '<>'), value).map(([is, a]) => `${name} ${is} ${a}`),
        fc.tuple(value, value).map(([a, b]) => `${name} between ${a} and ${b}`),
        fc.tuple(value, value).map(([a, b]) => `${name} in (${a}, ${b})`),
        fc.constantFrom(
          `${name} is null`,
          `${name} is not null`,
          'n < d',
          'x >= n',
          'day <= stamp',
          'n * d < 1.25',
          'd - n >= 0',
          'n + 1 > 0',
        ),
      );
    });
    const rule = fc.oneof(
      simple,
      simple.map((a) => `not (${a})`),
      fc.tuple(simple, fc.constantFrom('and', 'or'), simple).map(([a, word, b]) => `not (${a} ${word} not (${b}))`),
    );
    const rules = fc.array(rule, { minLength: 60, maxLength: 60 });
    await fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 3 }), rules, async (rows, texts) => {
        const table = `(VALUES ${rows.map((cells) => `(${cells})`)}) v(${Object.keys(types)})`;
        await bench.parquet('drop/a.parquet', `SELECT v.* FROM ${table}, range(100)`);
        const [expected] = await sql(
          `SELECT ${texts.map((text) => `count(*) FILTER (NOT (${text})) * 100`)} FROM ${table}`,
        );
        const { checks } = await bench.run(job({ rules: { ...texts } }));
        expect(checks.map(({ asks, count }) => [asks, count])).toEqual(texts.map((text, at) => [text, +expected[at]]));
      }),
      { seed: 15, numRuns: 8, endOnFailure: true },
    );
  });
});

describe('checks of totals', () => {
  const rows = (amount) => `id\n${Array.from({ length: amount }, (_, at) => `${at}\n`).join('')}`;

  test('maxShrink allows exactly its share', async () => {
    const bench = new Bench({ 'drop/a.csv': rows(10) });
    expect(summary(await bench.publish(job({ maxShrink: '20%' })))).toEqual(['maxShrink skipped 0']);
    bench.write({ 'drop/a.csv': rows(7) });
    expect((await bench.run(job({ maxShrink: '20%' }))).error.message).toMatch(/loses 3 rows of 10 \(30%\)/);
    bench.write({ 'drop/a.csv': rows(8) });
    expect((await bench.publish(job({ maxShrink: '20%' }))).version).toBe(2);
  });

  test('maxRejected shows the first bad rows, and publishes none of them', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,a\nx,b\n3\n4,d\n' });
    const allowing = (maxRejected) => job({ maxRejected }, {}, { types: { id: 'integer' }, errorsInto: 'w/c/bad' });
    const run = await bench.run(allowing('49.9%'));
    expect(run.error.message).toMatch(/rejects 2 rows of 4 \(50%\).*line = "3", column = "id", value = "x".*a.csv/);
    expect([await versionOf(bench), await versionOf(bench, 'w/c/bad')]).toEqual([undefined, undefined]);
    await bench.publish(allowing(2));
    expect(summary(await bench.run(allowing(1)))).toEqual(['maxRejected failed 2']);
  });

  test('minRows holds for an unchanged job, but not for an append without new files', async () => {
    const [replacing, appending] = [new Bench({ 'drop/a.csv': rows(2) }), new Bench({ 'drop/a.csv': rows(2) })];
    await replacing.publish(job());
    expect(summary(await replacing.run(job({ minRows: 3 })))).toEqual(['minRows failed 2']);
    await appending.publish(job({ minRows: 1 }, { mode: 'append' }));
    expect(summary(await appending.publish(job({ minRows: 1 }, { mode: 'append' })))).toEqual(['minRows skipped 0']);
  });

  test.each(['replace', 'append'])('columns: fixed stops a new column or type, and plan says so: %s', async (mode) => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,2\n' });
    const fixed = job({ columns: 'fixed' }, { mode, workspace: 'w', collection: 'c', dataset: 'out' });
    await bench.publish(fixed);
    bench.write({ 'drop/b.csv': 'id,v,ssn\n2,2.5,x\n' });
    const changes = /2 columns differ from version 1: v changes from integer to decimal.* and ssn is new/;
    expect((await bench.plan(fixed)).conflicts).toMatchObject([
      { code: 'check_failed', message: expect.stringMatching(changes) },
    ]);
    expect([(await bench.run(fixed)).error.message, await versionOf(bench)]).toEqual([
      expect.stringMatching(changes),
      1,
    ]);
  });
});

test('plan finds checks that name no column or are ill-typed', async () => {
  const checks = { notNull: ['amont'], unique: ['ID', 'nope'], rules: { sum: 'amount + 1', mixed: 'kind > 1' } };
  const { conflicts } = await new Bench(FLAWED).plan(job(checks));
  expect(conflicts.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^checks.notNull.*Did you mean "amount"/),
    expect.stringMatching(/^checks.rules.sum.*needs true or false/),
    expect.stringMatching(/^checks.rules.mixed.*compares kind \(text\) with 1/),
    expect.stringMatching(/^checks.unique.*nope/),
  ]);
});
