import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { Bench, readParquet, TARGET } from '../support/in-process.ts';
import { freePort } from '../support/servers.mjs';
import { BIN, ROOT, Yard } from '../support/yard.mjs';

const FILES = { 'in/a.csv': 'id,Betrag\n1,2.50\n', 'in/b.csv': 'id;amount;zip\n2;3,5;007\n' };

describe('union', () => {
  test('writes CSV to standard output, and nothing else there', async () => {
    const flags = [
      '--rename',
      'Betrag=amount',
      '--source-column',
      'src',
      '--defaults',
      'zip=000',
      '--order-by',
      'id desc',
      '--types',
      'amount=decimal(5,2),id=text',
    ];
    expect(await new Yard().write(FILES).cli('union', 'in/a.csv', 'in/b.csv', ...flags)).toEqual({
      code: 0,
      stdout: 'src,id,amount,zip\nb,2,3.50,007\na,1,2.50,000\n',
      stderr: '',
    });
  });

  test('says that it set rows aside, names flags in its advice, and does not take its output for a missing input', async () => {
    const yard = new Yard().write({ 'a.csv': 'id,v\n1,2\n3,4,5\n' });
    expect((await yard.cli('union', 'a.csv')).stderr).toMatch(/line 3.* such rows apart, use --errors-into/);
    expect(await yard.cli('union', 'a.csv', '--errors-into', 'w/c/bad')).toMatchObject({
      stdout: 'id,v\n1,2\n',
      stderr: 'notice: 1 bad row is set aside in w/c/bad.\n',
    });
    expect((await yard.cli('union', 'a.csv', '-o', 'a.csv', '--overwrite')).stderr).toMatch(
      /both an input and the output/,
    );
  });

  test('joins many parts into one CSV file, in order', async () => {
    const rows = Array.from({ length: 9 }, (_, at) => `${at},x\n`);
    const files = Object.fromEntries(rows.map((row, at) => [`in/${at}.csv`, `id,v\n${row}`]));
    const yard = new Yard({ env: { UNIONYARD_PARTITION_SIZE: '1' } }).write(files);
    expect((await yard.json('union', 'in', '-o', 'all.csv')).partitions.total).toBe(9);
    expect(readFileSync(yard.path('all.csv'), 'utf8')).toBe(`id,v\n${rows.join('')}`);
  });

  test('writes one file, which is neither overwritten unasked nor read as an input', async () => {
    const yard = new Yard().write(FILES);
    expect((await yard.cli('union', 'in', '-o', 'in/all.parquet')).stderr).toMatch(
      /in +2 +2 +0 +0\n2 rows, 1 partition, .* -> in\/all.parquet/,
    );
    expect(await yard.cli('union', 'in', '-o', 'in/all.parquet')).toMatchObject({
      code: 1,
      stderr: 'error: in/all.parquet exists. Add --overwrite to replace it.\n',
    });
    expect((await yard.json('union', 'in', '-o', 'in/all.parquet', '--overwrite')).rows).toBe(2);
    expect([
      (await readParquet(readFileSync(yard.path('in/all.parquet')))).rows.length,
      readdirSync(yard.path('in')),
    ]).toEqual([2, ['a.csv', 'all.parquet', 'b.csv']]);
  });

  test('reads from S3 and writes to it', async () => {
    const yard = new Bench(FILES, { onS3: true });
    await yard.json('union', 'in', '-o', `${yard.store}/a b/ä+1.csv`);
    expect((await yard.cli('union', `${yard.store}/a b/*.csv`)).stdout).toBe(
      'id,Betrag,amount,zip\n1,2.50,,\n2,,3.5,007\n',
    );
  });

  test("does not depend on the host's zone or locale", async () => {
    const yard = new Yard().write({ 'a.csv': 'at,n\n2024-07-01T00:30:00+02:00,1.5\n' });
    const { stdout } = await yard.spawn(['union', 'a.csv', '--where', 'day(at) = 30'], {
      TZ: 'Pacific/Auckland',
      LC_ALL: 'th_TH.UTF-8',
    }).ended;
    expect(stdout).toBe('at,n\n2024-06-30T22:30:00Z,1.5\n');
  });

  test('is quiet when its reader has had enough, and keeps control characters from a terminal', async () => {
    const yard = new Yard().write({ 'big.csv': `a,b\n${'1,x\n'.repeat(200_000)}`, 'bell.csv': 'a,b\u001b[2J\n1,2\n' });
    const shell = execFileSync(
      'bash',
      ['-c', 'set -o pipefail; { "$0" "$1" union big.csv | head -n 1; } 2>&1', process.execPath, BIN],
      { cwd: yard.folder, env: yard.env, encoding: 'utf8' },
    );
    expect([shell, yard.files('scratch')]).toEqual(['a,b\n', []]);
    const { stderr } = await yard.cli('union', 'bell.csv', '--columns', 'nothing');
    expect([stderr.includes('\u001b'), stderr.includes('\\u001b')]).toEqual([false, true]);
  });
});

test('Ctrl-C cancels a run and cleans up', async () => {
  const yard = await new Bench().parquet('slow.parquet', "SELECT repeat('ab', 5000) AS text FROM range(1000000)");
  yard.write({
    'job.json': {
      sources: [{ path: 'slow.parquet', where: "regexp_matches(lower(upper(text || length(text))), 'b{3}[0-9]')" }],
      target: TARGET,
    },
  });
  const { child, ended } = yard.spawn(['run', 'job.json']);
  await expect.poll(() => yard.files('scratch').length).toBeGreaterThan(0);
  child.kill('SIGINT');
  expect([
    (await ended).code,
    yard.files('scratch'),
    yard.files('store/_unionyard/runs'),
    yard.files('store/w'),
  ]).toEqual([130, [], [], []]);
});

test('a mistake gets one clear message, the right exit code, and writes nothing', async () => {
  const job = { sources: [{ path: 'in/a.csv' }], target: TARGET };
  const yard = new Yard({ s3: inject('s3'), env: { UNIONYARD_STORE: undefined } }).write({
    ...FILES,
    'job.json': job,
    'typo.json': { ...job, core: 2 },
    'lost.json': { ...job, sources: [{ dataset: 'a/b/c' }] },
  });
  const nobody = `127.0.0.1:${await freePort()}`;
  const onS3 = { UNIONYARD_STORE: 's3://unionyard-test/never' };
  const mistakes = [
    [['run', 'typo.json'], {}, 1, /typo.json line \d+: Unknown key "core". Did you mean "cores"\?/],
    [['run', 'none.json'], {}, 1, /There is no file none.json/],
    [['run', 'lost.json'], {}, 1, /There is no dataset a\/b\/c/],
    [['union', 'in/c.csv', '-o', 'out.csv'], {}, 1, /in\/c.csv matches no files/],
    [['run', 'job.json'], { ...onS3, AWS_ENDPOINT_URL: `http://${nobody}` }, 1, /Cannot reach S3 at 127.0.0.1/],
    [
      ['run', 'job.json'],
      { ...onS3, AWS_SECRET_ACCESS_KEY: 'hunter2' },
      1,
      /SignatureDoesNotMatch.*AWS_SECRET_ACCESS_KEY/,
    ],
    [['run', 'job.json'], { UNIONYARD_STORE: 's3://no-such-bucket' }, 1, /no bucket "no-such-bucket"/],
    [['worker'], { UNIONYARD_REDIS_URL: `redis://:hunter2@${nobody}` }, 1, /Cannot reach Redis at 127.0.0.1/],
    [['worker'], {}, 1, /needs UNIONYARD_REDIS_URL/],
    [['runs', 'list'], { UNIONYARD_URL: `http://${nobody}` }, 1, /No server answers/],
    [['union', 'in', '-o', 'out.xls'], {}, 2, /must end in .csv/],
    [['union', 'in', '--encoding', 'klingon'], {}, 2, /--encoding must be an encoding/],
    [['union', 'in', '--operation', 'join'], {}, 2, /Allowed choices/],
  ];
  for (const [args, env, code, message] of mistakes) {
    const ended = await yard.spawn(args, env).ended;
    expect(ended).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
    expect(ended.stderr).toMatch(/^error: (?!.*hunter2).*\n$/);
  }
  expect(readdirSync(yard.folder).sort()).toEqual(['in', 'job.json', 'lost.json', 'typo.json']);
});

test('with only Node: import, plan, serve, submit, look, restore, export', async () => {
  const job = { name: 'main', sources: [{ dataset: 'w/c/in' }], target: { ...TARGET, format: 'csv' } };
  const yard = new Yard().write({
    ...FILES,
    'job.json': job,
    'less.json': { ...job, sources: [{ dataset: 'w/c/in', where: 'id = 1' }] },
  });
  await yard.json('datasets', 'import', 'w/c/in', 'in');
  expect((await yard.cli('datasets', 'import', 'w/c/in', 'in/a.csv')).stderr).toMatch(/already has a file "a.csv"/);
  expect((await yard.cli('plan', 'job.json')).stdout).toMatch(
    /zip +text +yes\n[\s\S]*in +2 +\d+ B +a.csv and b.csv\n\n[\s\S]*Scan in \(2 files\)[\s\S]*write +1 +adds 1 part\n\n1 partition/,
  );

  const server = await yard.start('serve');
  expect([new URL(server.url).hostname, statSync(yard.path('home/token')).mode & 0o077]).toEqual(['127.0.0.1', 0]);
  expect((await yard.cli('serve', '--port', '0')).stderr).toMatch(/Another "unionyard serve" is using/);
  const run = await yard.json('submit', 'job.json', '--wait');
  expect(run).toMatchObject({
    job: 'main',
    status: 'succeeded',
    window: null,
    rows: 2,
    partitions: { total: 1, done: 1, reused: 0 },
    version: 1,
    notices: [],
    error: null,
  });
  expect((await yard.cli('submit', 'less.json', '--wait')).stdout).toMatch(/1 row, 1 partition, .* \(version 2\)/);
  expect((await yard.json('runs', 'list', '--job', 'main', '--since', '1h')).map((each) => each.version)).toEqual([
    2, 1,
  ]);
  expect((await yard.cli('runs', 'show', run.id)).stdout).toMatch(
    /Status +succeeded[\s\S]*In queue[\s\S]*0\.0\.0 +write +succeeded/,
  );
  expect((await yard.cli('runs', 'logs', run.id)).stdout).toMatch(/Started by[\s\S]*Succeeded: 2 rows/);
  expect((await yard.spawn(['runs', 'list'], { UNIONYARD_TOKEN: 'wrong' }).ended).stderr).toMatch(
    /token is missing, wrong or revoked/,
  );

  await yard.json('datasets', 'restore', 'w/c/out');
  expect((await yard.json('datasets', 'list')).map(({ name, kind, version }) => [name, kind, version])).toEqual([
    ['w/c/in', 'plain', null],
    ['w/c/out', 'published', 3],
  ]);
  expect((await yard.cli('datasets', 'versions', 'w/c/out')).stdout).toMatch(/3 +current .* restored from 1/);
  expect((await yard.cli('datasets', 'export', 'w/c/out')).stdout).toBe('id,Betrag,amount,zip\n1,2.50,,\n2,,3.5,007\n');
  expect(JSON.stringify(server.output)).not.toContain(readFileSync(yard.path('home/token'), 'utf8').trim());
});

test('the demo and every example run', async () => {
  const yard = new Yard();
  const demo = execFileSync('npm', ['run', '-s', 'demo'], { cwd: ROOT, encoding: 'utf8' });
  expect(demo).toContain('eu,9007199254740993,Möbelhaus Lindenhof,1249.90,2026-01-28,DE,\n');
  expect(demo).toContain('us,4100019,Palisade Books,1075.25,2026-02-03,US,07030\n');
  const examples = join(ROOT, 'examples');
  await yard.json('datasets', 'import', 'sales/raw/orders_us', join(examples, 'data/orders_us'));
  const rows = {};
  // The demo has run all-orders.yaml.
  for (const name of readdirSync(examples).filter((file) => file.endsWith('.yaml') && file !== 'all-orders.yaml'))
    rows[name] = (await yard.json('run', join(examples, name), '--at', '2026-03-15T02:00')).rows;
  expect(rows).toEqual({
    'drop-folder.yaml': 4,
    'kept-orders.yaml': 7,
    'nightly-clicks.yaml': 1,
  });
});
