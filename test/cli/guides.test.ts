import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, ROOT, Yard } from '../support/yard.mjs';

const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);

/** Runs a guide's commands in a copy of its example, and gives what they printed. */
function follow(guide, example) {
  const yard = new Yard();
  cpSync(join(ROOT, 'examples', example), yard.folder, { recursive: true });
  const text = readFileSync(join(ROOT, 'docs/guides', guide), 'utf8');
  const script = ['set -e', 'unionyard() { "$NODE" "$BIN" "$@" 2>&1; }', ...blocksOf(text, 'sh')].join('\n');
  const env = { ...yard.env, NODE: process.execPath, BIN };
  const printed = execFileSync('sh', ['-c', script], { cwd: yard.folder, env, encoding: 'utf8' });
  for (const shown of blocksOf(text, 'csv')) expect(printed).toContain(shown);
  return { yard, printed };
}

test('the vendor feed goes from raw files to a checked dataset, and a server carries it on', async () => {
  const { yard, printed } = follow('vendor-feed.md', 'vendors');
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
