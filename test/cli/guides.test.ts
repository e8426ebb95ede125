import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/servers.mjs';
import { BIN, ROOT, Yard } from '../support/yard.mjs';

const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);

function copyOf(example) {
  const yard = new Yard();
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
  for (const shown of [...blocksOf(text, 'csv'), ...blocksOf(text, 'diff')]) expect(stdout).toContain(shown);
  return stdout;
}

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
