import { beforeAll, expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { cellsOf, openPage } from '../support/browser.ts';
import { Bench } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const MANY = Array.from({ length: 12 }, (_, at) => `monthly_revenue_report_of_the_northern_branch_${at + 1}`);
const into = (dataset, more = {}) => ({ workspace: 'w', collection: 'curated', dataset, ...more });
const from = (...names) => names.map((name) => ({ dataset: `w/raw/${name}` }));

let bench: Bench;
let admin: Client;
let url: string;
let tab: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  const files = {
    'store/w/raw/eu/1.csv': 'id;Kunde;Betrag;country\n1;Lindenhof;9,90;DE\n2;Nordlicht;1,50;DE\n',
    'store/w/raw/us/1.csv': 'id,customer,amount\n2,Harbor,5.25\n',
    'store/w/raw/torn/1.csv': 'id,n\n1,5\n2,many\n',
    'store/w/raw/drops/1.csv': 'id\n1\n',
    ...Object.fromEntries(MANY.map((name, at) => [`store/w/raw/${name}/1.csv`, `id,${name}_total\n${at},x\n`])),
  };
  bench = new Bench(files, { env: { UNIONYARD_TOKEN: TOKEN } });
  const server = await bench.start('serve');
  url = server.url;
  admin = new Client({ url, token: TOKEN });
  tab = await openPage(server.link);
  await tab.page.getByRole('heading', { name: 'Configure Union' }).waitFor();
});

const dialog = () => tab.page.getByRole('dialog');
const table = () => tab.page.getByRole('table', { name: 'Column mapping' });
const preview = () => cellsOf(tab.page.getByRole('region', { name: 'Preview' }));
const succeeded = () => tab.page.getByRole('heading', { name: /succeeded/ }).waitFor();

async function startWith(job) {
  await tab.page.goto(`${url}/#/union`);
  await tab.press('YAML');
  await tab.field('YAML').fill(JSON.stringify(job));
  await tab.press('Apply');
}

async function publishAs(dataset) {
  await tab.field('Dataset name').fill(dataset);
  await tab.press('Next');
  await tab.press('Submit');
  await succeeded();
  return bench.union({ sources: [{ dataset: `w/curated/${dataset}` }] });
}

async function openFailed(run) {
  expect((await admin.wait(run.id)).status).toBe('failed');
  await tab.page.goto(`${url}/#/runs/${run.id}`);
}

test('columns are merged, computed and named, and the latest row of each key is published', async () => {
  const { page, press, field } = tab;
  await startWith({ sources: from('eu', 'us') });
  await page.getByText('Are Betrag (eu) and amount (us) one column?').waitFor();
  await tab.shoot('mapping-suggestions');
  await press('Merge into amount');
  await table().getByRole('cell', { name: 'Betrag', exact: true }).waitFor();

  await page.getByRole('button', { name: 'Rename Kunde' }).press('Enter');
  await page.keyboard.type('country');
  await dialog().getByText('Both columns are in eu').waitFor();
  await press('customer text');
  await tab.shoot('mapping-rename');
  await press('Merge');

  await field('Add a source column').check();
  await press('Rename source');
  await field('Name').fill('region');
  await press('Rename');
  await press('Add a computed column');
  await field('Name').fill('twice');
  await field('Expression').fill('amount * 2');
  await tab.shoot('mapping-computed');
  await press('OK');
  await field('Operation').selectOption('latest');
  await field('Key').getByRole('option', { name: 'id' }).waitFor({ state: 'attached' });
  await field('Key').focus();
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await field('Latest by').selectOption('amount');
  await expect.poll(preview).toHaveLength(2);
  await press('More options');
  await field('Order by').selectOption('id desc');
  await tab.shoot('mapping-options');
  await press('OK');
  await tab.shoot('mapping-latest');

  await press('Save');
  expect((await publishAs('merged')).text).toBe(
    'region,id,customer,amount,country,twice\nus,2,Harbor,5.25,,10.50\neu,1,Lindenhof,9.90,DE,19.80\n',
  );
});

test('a default and a type that outlive their columns can be cleared, and fill no row unasked', async () => {
  const { page, press } = tab;
  await startWith({ sources: from('eu', 'us'), defaults: { country: 'US' }, types: { Betrag: 'double' } });
  await page.getByRole('group', { name: 'Source eu' }).press('Delete');
  await page.getByRole('group', { name: 'Union' }).first().click();
  await page.getByRole('button', { name: 'Clear country from Default value' }).waitFor();
  await tab.shoot('mapping-stale');
  await press('Clear Betrag from Type');
  await press('Save');
  await dialog().getByText('every row would get').waitFor();
  await press('Clear and go on');
  expect((await publishAs('cleared')).columns).toEqual(['id', 'customer', 'amount']);
});

test('a fault in the YAML is shown at its line, and a value is chosen beside its message', async () => {
  const { page, press, field } = tab;
  await page.goto(`${url}/#/union`);
  await press('YAML');
  await field('YAML').fill('sources:\n  - dataset: w/raw/us\n  - dataset: w/raw/eu\n    wher: gone > 1\n');
  await press('Apply');
  await page.getByRole('button', { name: 'Go to line 4' }).waitFor();
  await tab.shoot('mapping-yaml');
  await page.keyboard.type('    where: gone > 1');
  await page.evaluate(() => Object.assign(window, { confirm: () => false }));
  for (let presses = 0; presses < 2; presses++) await page.keyboard.press('Escape');
  await page.evaluate(() => Object.assign(window, { confirm: () => true }));
  await press('Apply');
  await press('Filter…');
  await field('Filter').fill('id > 1');
  await tab.shoot('mapping-field');
  await page.keyboard.press('Enter');
  await expect.poll(async () => (await preview()).map(([id]) => id)).toEqual(['2', '2']);
});

test('bad rows are set aside from the page of a failed run', async () => {
  const { run } = await admin.submit({ sources: from('torn'), types: { n: 'integer' }, target: into('whole') });
  await openFailed(run);
  await tab.press('Set bad rows aside');
  await dialog().getByText('errorsInto: (not set) -> "w/errors/bad_rows"').waitFor();
  await tab.press('Run');
  await succeeded();
  expect(await bench.rows('w/curated/whole')).toEqual([['1', '5']]);
});

test('a changed file is settled in the saved job, but never over the change of another', async () => {
  const { press } = tab;
  const sources = [{ dataset: 'w/raw/drops', stableFor: '0s' }];
  const job = { name: 'drops', sources, target: into('drops', { mode: 'append' }), schedule: { cron: '0 0 1 1 *' } };
  await admin.submit(job);
  await admin.wait((await admin.trigger('drops')).id);
  bench.write({ 'store/w/raw/drops/1.csv': 'id\n7\n8\n' });
  await openFailed(await admin.trigger('drops'));
  await tab.page.getByRole('button', { name: 'Add as a new delivery' }).waitFor();
  await tab.page.getByRole('region', { name: 'Log' }).getByText('“Add as a new delivery”').waitFor();
  await tab.shoot('fix-run');
  await press('Replace their earlier rows');
  await tab.shoot('fix-changes');
  await admin.submit({ ...job, retries: 9, target: { ...job.target, changedFiles: 'add' } });
  await press('Save the job');
  await dialog().getByText('in a version that you have not seen').waitFor();
  await press('Cancel');

  await press('Replace their earlier rows');
  await press('Save the job');
  await succeeded();
  expect((await admin.job('drops')).definition).toMatchObject({ retries: 9, target: { changedFiles: 'replace' } });
  expect(await bench.rows('w/curated/drops')).toEqual([['7'], ['8']]);
});

test('with 12 sources and long names the actions stay in sight, also at 390 px', async () => {
  const { page } = tab;
  await startWith({ sources: from(...MANY) });
  const action = table().getByRole('button', { name: `Rename ${MANY[0]}_total` });
  for (const width of [1440, 390]) {
    await page.setViewportSize({ width, height: 860 });
    await table().getByRole('rowheader').first().scrollIntoViewIfNeeded();
    const panel = await page.getByRole('region', { name: 'Columns' }).boundingBox();
    const box = await action.boundingBox();
    expect(box.x + box.width).toBeLessThanOrEqual(Math.min(width, panel.x + panel.width));
    await tab.shoot(`mapping-many-${width}`);
  }
  expect(tab.faults).toEqual([]);
});
