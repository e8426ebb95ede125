import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { deltaPeer } from '../support/delta-peer.ts';
import { until } from '../support/servers.mjs';
import { BIN, ROOT, TOKEN, Yard } from '../support/yard.mjs';

const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);

const python = deltaPeer();

function copyOf(example, options) {
  const yard = new Yard(options);
  cpSync(join(ROOT, 'examples', example), yard.folder, { recursive: true });
  return yard;
}

/** Runs a guide's commands in a copy of its example, and gives what they printed. */
function follow(guide, yard, { setUp = '', variables = {} } = {}) {
  const text = readFileSync(join(ROOT, 'docs/guides', guide), 'utf8');
  const script = ['set -e', 'exec 2>&1', 'unionyard() { "$NODE" "$BIN" "$@"; }', setUp, ...blocksOf(text, 'sh')];
  const env = { ...yard.env, ...variables, NODE: process.execPath, BIN };
  const { status, stdout } = spawnSync('sh', ['-c', script.join('\n')], { cwd: yard.folder, env, encoding: 'utf8' });
  expect(status, stdout).toBe(0);
  for (const shown of ['csv', 'diff', 'sql'].flatMap((language) => blocksOf(text, language)))
    expect(stdout).toContain(shown);
  return stdout;
}

test('files from three regions become one file, and a dataset that is refreshed', () => {
  const printed = follow('regions.md', copyOf('.'));
  expect(printed).toContain('order_id,customer,amount,ordered_at,country,Kunde,Betrag,zip\n');
  expect(printed).toMatch(/^9 rows.*\(version 1\)$/m);
  expect(printed).toMatch(/^10 rows.*\(version 2\)$/m);
});

test('another reader finds every row where the statements for Athena and Spark point', async () => {
  const printed = follow('athena-and-spark.md', copyOf('lake', { s3: inject('s3') }));
  const [parquet, delta] = [...printed.matchAll(/LOCATION 's3a?:(.*?)\/?'/g)].map(([, path]) => `s3:${path}`);
  const rows = [
    [1, '2026-03-13 09:15:00', 'DE', '120.50', '2026-03-13'],
    [2, '2026-03-13 17:40:00', 'FR', '18.00', '2026-03-13'],
    [3, '2026-03-14 08:05:00', 'DE', '64.90', '2026-03-14'],
    [4, '2026-03-14 23:50:00', 'NL', '7.25', '2026-03-14'],
    [5, '2026-03-15 10:30:00', 'FR', '310.00', '2026-03-15'],
  ];
  expect(await python(parquet, 'sorted(rows(folder()))')).toEqual(rows);
  expect(await python(delta, 'sorted(rows(query()))')).toEqual(rows);
});

test('a scheduler and two workers on Redis and S3 run a job', async () => {
  const yard = copyOf('cluster', { s3: inject('s3'), redis: inject('redis'), env: { UNIONYARD_TOKEN: TOKEN } });
  const startWorker = () => yard.start('worker', ['--cores', '1'], { UNIONYARD_MEMORY: '1GiB' });
  const [, ...workers] = await Promise.all([yard.start('scheduler'), startWorker(), startWorker()]);
  const printed = follow('cluster.md', yard);
  for (const { child } of workers) expect(printed).toContain(`-${child.pid}`);
});

test('the vendor feed goes from raw files to a checked dataset, and a server carries it on', async () => {
  const yard = copyOf('vendors');
  const printed = follow('vendor-feed.md', yard);
  expect(printed).toContain("--rename 'Order No'=Order_No");
  expect(printed).toContain('(7 inserted, 0 updated, 1 ignored)');
  expect(printed).toContain('(1 inserted, 1 updated, 1 ignored)');
  expect(printed).toContain('1002,Harbour Café,2026-03-02T08:05:00,acme,46.50,\n');
  expect(printed).toContain('1001,Bäckerei am Markt,2026-03-13T07:45:00,globex,1204.50,2026-03-13\n');

  await yard.start('serve', [], { UNIONYARD_SOURCE_ROOTS: yard.path('drops') });
  await yard.json('submit', 'orders.yaml');
  yard.write({ 'drops/initech/export-2.csv': 'id,customer,amount,updated_at\n9,Library,18.00,2026-03-04T09:00:00\n' });
  expect(await yard.json('jobs', 'trigger', 'vendor-orders', '--wait')).toMatchObject({
    merged: { inserted: 1, updated: 0, ignored: 0 },
    version: 3,
  });
});

test('a repository of jobs goes to a development and a production server', async () => {
  const repository = copyOf('deploy');
  const [dev, prod] = ['dev', 'prod'].map(
    (name) =>
      new Yard({
        env: { UNIONYARD_SOURCE_ROOTS: repository.path(`drops/${name}`), UNIONYARD_TOKEN: `admin-token-of-${name}` },
      }),
  );
  await Promise.all([dev.start('serve'), prod.start('serve')]);
  const printed = follow('deploying.md', repository, {
    setUp:
      'git init && git config user.name test && git config user.email test@example.invalid && git add . && git commit -m jobs',
    variables: {
      DEV_URL: dev.env.UNIONYARD_URL,
      DEV_ADMIN: dev.env.UNIONYARD_TOKEN,
      PROD_URL: prod.env.UNIONYARD_URL,
      PROD_ADMIN: prod.env.UNIONYARD_TOKEN,
    },
  });
  expect(printed).toMatch(/ by pipeline\nApplied from +jobs\/orders\.yaml of repository /);
  expect(await prod.json('tokens', 'list')).toMatchObject([{ name: 'pipeline', role: 'editor' }]);
  expect(await prod.json('jobs', 'list')).toMatchObject([{ name: 'order-totals' }, { name: 'orders' }]);

  await prod.json('jobs', 'trigger', 'orders');
  const totalsOn = async (server) => {
    await until('the totals', async () => (await server.json('jobs', 'show', 'order-totals')).lastRun);
    return (await server.cli('datasets', 'export', 'sales/reports/totals')).stdout;
  };
  expect(await totalsOn(dev)).toBe('country,orders,amount\nDE,1,10.00\nFR,1,120.50\n');
  expect(await totalsOn(prod)).toBe('country,orders,amount\nDE,2,1251.00\nNL,1,18.00\n');
});
