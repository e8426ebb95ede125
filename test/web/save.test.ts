import { beforeAll, expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { openPage } from '../support/browser.ts';
import { Bench } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const YEARLY = { cron: '0 0 1 1 *' };
const LONG = `quarterly_${'revenue_'.repeat(12)}report`;
const into = (dataset, more = {}) => ({ workspace: 'w', collection: 'curated', dataset, ...more });
const from = (name) => [{ dataset: `w/raw/${name}` }];

let bench: Bench;
let admin: Client;
let url: string;
let tab: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  const files = {
    'store/w/raw/a/1.csv': 'id,land,at\n1,DE,5\n2,FR,5\n',
    'store/w/raw/b/1.csv': 'id,land,at\n1,DE,9\n2,FR,1\n3,US,1\n',
    'store/w/raw/torn/1.csv': 'id,land,at\n1,DE,9\n2,FR,1,1\n',
  };
  bench = new Bench(files, { env: { UNIONYARD_TOKEN: TOKEN } });
  const server = await bench.start('serve');
  url = server.url;
  admin = new Client({ url, token: TOKEN });
  tab = await openPage(server.link);
  await tab.page.getByRole('heading', { name: 'Configure Union' }).waitFor();
});

const dialog = () => tab.page.getByRole('dialog');
const radio = (name) => dialog().getByRole('radio', { name });
const tick = (group, name) => dialog().getByRole('group', { name: group }).getByRole('checkbox', { name, exact: true });
const unfold = (title) => dialog().locator('summary', { hasText: title }).click();
const succeeded = () => tab.page.getByRole('heading', { name: /succeeded/ }).waitFor();

async function startSaving(source) {
  await tab.page.goto(`${url}/#/union`);
  await tab.press(`Add w/raw/${source}`);
  await tab.press('Save');
}

async function chooseExisting(dataset) {
  await radio('Existing dataset').check();
  await tab.field('Dataset').selectOption(dataset);
}

async function editJob(name) {
  await tab.page.goto(`${url}/#/jobs/${name}`);
  await tab.press('Edit on the canvas');
  await tab.press('Save');
}

async function finish() {
  await tab.press('Next');
  await tab.press('Submit');
}

test('a new dataset is saved by keyboard, without the mode that turns off the guard', async () => {
  const { page, field } = tab;
  await startSaving('a');
  await page.keyboard.type('plain');
  await page.keyboard.press('Escape');
  await expect.poll(() => page.locator(':focus').textContent()).toBe('Save');
  await page.keyboard.press('Enter');
  await tab.shoot('save-target');
  await page.keyboard.press('Enter');
  await field('Job name').and(page.locator(':focus')).waitFor();
  await dialog().getByRole('button', { name: 'Submit', disabled: false }).waitFor();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await succeeded();
  const { runs } = await admin.runs({ job: 'union-w-plain' });
  expect(runs).toHaveLength(1);
  expect((await admin.run(runs[0].id)).definition.target).toEqual(into('plain'));
});

test('rows are discarded only when asked, also those that came while the dialog was open', async () => {
  await startSaving('b');
  await tab.field('Dataset name').fill(LONG);
  await dialog().getByRole('button', { name: 'Next' }).dblclick();
  await tab.field('Job name').waitFor();
  await bench.publish({ name: 'colleague', sources: from('a'), target: into(LONG) });
  await tab.press('Submit');
  const question = dialog().getByRole('checkbox', { name: 'Discard the 2 rows that colleague published' });
  await question.waitFor();
  await tab.press('Submit');
  await question.and(tab.page.locator(':focus')).waitFor();
  expect(await bench.rows(`w/curated/${LONG}`)).toHaveLength(2);

  await tab.page.setViewportSize({ width: 390, height: 700 });
  await tab.shoot('save-question-narrow');
  expect(await question.evaluate((box) => box.closest('form').scrollWidth)).toBeLessThan(390);
  await tab.page.setViewportSize({ width: 1440, height: 860 });
  await question.check();
  await tab.press('Submit');
  await succeeded();
  expect(await bench.rows(`w/curated/${LONG}`)).toHaveLength(3);
});

test('an existing dataset gives its format, partitions and key, and the job that writes it is named', async () => {
  const target = into('merged', { mode: 'merge', format: 'delta', partitionBy: ['land'], keepVersions: 5 });
  const job = { name: 'feed', sources: from('a'), key: ['id'], latestBy: 'at', target };
  await bench.publish(job);
  await admin.submit({ ...job, schedule: YEARLY });
  await startSaving('b');
  await chooseExisting('merged');
  await dialog().getByText('The recurring job feed already merges into this dataset.').waitFor();
  await radio('Delta Lake').and(tab.page.locator(':checked')).waitFor();
  await radio('CSV').check();
  await dialog().getByText('is Delta Lake. After this job it would be CSV.').waitFor();
  await tab.shoot('save-existing');
  await tab.press('Follow the dataset');
  await finish();
  await succeeded();
  expect((await admin.target('w/curated/merged')).held).toMatchObject({
    key: ['id'],
    target: { format: 'delta', partitionBy: ['land'], keepVersions: 5 },
  });
  expect(await bench.rows('w/curated/merged')).toEqual([
    ['1', 'DE', '9'],
    ['2', 'FR', '5'],
    ['3', 'US', '1'],
  ]);
});

test('a recurring merge with checks is made without a job file, after the warning of the server', async () => {
  const { field, press } = tab;
  await startSaving('torn');
  await field('Dataset name').fill('checked');
  await radio('Merge').check();
  await field('Key').selectOption('id');
  await unfold('Checks');
  await field('No nulls in').selectOption('land');
  await field('Most bad rows').fill('50%');
  await press('Add a rule');
  await tab.page.keyboard.type('positive');
  await field('True for every row').fill('id > 0');
  await tab.shoot('save-checks');
  await press('Next');
  await field('Recurring').check();
  await field('Repeat').selectOption('Every week');
  await tick('Days', 'Sun').check();
  await field('Time').fill('07:45');
  await press('Submit');
  await dialog().getByText('As things are now, a run would fail').waitFor();
  await tab.shoot('save-warning');
  await expect(admin.job('union-w-checked')).rejects.toMatchObject({ code: 'not_found' });
  await press('Back');
  await unfold('Bad rows and files');
  await field('Set bad files aside too').check();
  await finish();
  await succeeded();
  expect(await bench.rows('w/curated/checked')).toEqual([['1', 'DE', '9']]);
  expect((await admin.job('union-w-checked')).definition).toMatchObject({
    key: ['id'],
    errorsInto: 'w/errors/bad_rows',
    badFiles: 'setAside',
    checks: { notNull: ['land'], maxRejected: '50%', rules: { positive: 'id > 0' } },
    schedule: { cron: '45 7 * * 0,1' },
    timezone: 'Europe/Berlin',
  });
});

test('a job that somebody else has saved or deleted meanwhile is left as it is', async () => {
  const theirs = { name: 'union-w-race', sources: from('a'), target: into('theirs'), schedule: YEARLY };
  await startSaving('b');
  await tab.field('Dataset name').fill('race');
  await tab.press('Next');
  await tab.field('Recurring').check();
  await tab.page.route('**/api/jobs?ifVersion=none', (route) => admin.submit(theirs).then(() => route.continue()), {
    times: 1,
  });
  await tab.press('Submit');
  await tab.press('Open the saved job');
  expect((await admin.job(theirs.name)).definition).toEqual(theirs);

  await admin.deleteJob(theirs.name);
  await tab.press('Save');
  await finish();
  await dialog().getByText('has been deleted since you saw it').waitFor();
  await tab.press('Make mine a new job');
  await tab.press('Submit');
  await tab.page.getByRole('button', { name: 'Run now' }).waitFor();
  expect((await admin.job(theirs.name)).definition).toEqual(theirs);
});

test('a check whose column has gone is shown and cleared, and the other keys of the job stay', async () => {
  bench.write({ 'store/w/raw/drift/1.csv': 'id,old\n1,x\n' });
  const job = {
    name: 'drift',
    sources: from('drift'),
    checks: { notNull: ['id', 'old'] },
    target: into('drift', { mode: 'replace', format: 'csv', csv: { bom: true } }),
    schedule: { cron: '0 6 * * 1-5', waitFor: { until: '2h', marker: '*.done' } },
    expect: { newRowsEvery: '8d' },
    retries: 1,
  };
  await admin.submit(job);
  bench.write({ 'store/w/raw/drift/1.csv': 'id\n1\n' });
  await editJob('drift');
  await dialog().getByText('There is no old any more').waitFor();
  await tab.press('Take old out of No nulls in');
  await finish();
  await tab.page.getByRole('button', { name: 'Run now' }).waitFor();
  expect((await admin.job('drift')).definition).toEqual({ ...job, checks: { notNull: ['id'] } });
});

test('an edit of a merge says that earlier rows stay, and can read their files again', async () => {
  const job = { name: 'edited', sources: from('b'), key: ['id'], target: into('edited', { mode: 'merge' }) };
  await bench.publish(job);
  await admin.submit({ ...job, latestBy: 'at', schedule: YEARLY });
  await tab.page.goto(`${url}/#/jobs/edited`);
  await tab.press('Edit on the canvas');
  await tab.press('Choose rows and columns of b');
  await tab.field('Filter').fill('id > 2');
  await tab.page.getByText('1 row, before the merge by id').waitFor();
  await tab.press('Save');
  await tab.press('Next');
  await dialog().getByText('The rows in w/curated/edited are not made again').waitFor();
  await tab.press('Read the files again');
  await tab.press('Submit anyway');
  await succeeded();
  expect(await bench.rows('w/curated/edited')).toEqual([['3', 'US', '1']]);
});

test('a job is made to run after another, and is refused a dataset that the other would wipe', async () => {
  await admin.submit({ name: 'head', sources: from('a'), target: into('head'), schedule: YEARLY });
  await startSaving('b');
  await tab.field('Dataset name').fill('head');
  await dialog().getByText('The recurring job head replaces this dataset on every run').waitFor();
  await tab.press('Next');
  await tab.field('Job name').fill('tail');
  await tab.field('Recurring').check();
  await tab.field('Repeat').selectOption('After other jobs');
  await tab.field('Jobs').selectOption('head');
  await tab.field('Also run it now').uncheck();
  await tab.press('Submit');
  await dialog().getByRole('alert').getByText('which would wipe').waitFor();
  await tab.shoot('save-refused');
  await tab.press('Back');
  await tab.field('Dataset name').fill('tail');
  await finish();
  await tab.page.getByRole('button', { name: 'Run now' }).waitFor();
  expect((await admin.job('tail')).definition.schedule).toEqual({ after: ['head'] });
  expect(tab.faults).toEqual([]);
});

test('a viewer cannot save', async () => {
  const { token } = await admin.createToken('guest', 'viewer');
  const { pass } = await new Client({ url, token }).link();
  const { page, press } = await openPage(`${url}/#pass=${pass}`);
  await press('Add w/raw/a');
  await page.getByRole('region', { name: 'Preview' }).getByText('DE', { exact: true }).waitFor();
  expect(await page.getByRole('button', { name: 'Save', exact: true }).isDisabled()).toBe(true);
});
