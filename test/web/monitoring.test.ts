import { utimesSync } from 'node:fs';
import { afterEach, beforeAll, expect, inject, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { cellsOf, openPage } from '../support/browser.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

// The tests share one cluster on Redis and S3, and one page. The first has no worker, and starts two.

const LONG = `orders-${'from-every-vendor-'.repeat(4)}`.concat('merged');
const NEVER = { cron: '0 0 1 1 *' };
const dayOf = (ago) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);

let bench: Bench;
let client: Client;
let url: string;
let browser: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  bench = new Bench(
    { 'in/one/1.csv': 'a\n1\n' },
    { redis: inject('redis'), onS3: true, env: { UNIONYARD_TOKEN: TOKEN } },
  );
  const scheduler = await bench.start('scheduler');
  url = scheduler.url;
  client = new Client({ url, token: TOKEN });
  browser = await openPage(scheduler.link, { timezoneId: 'Asia/Kolkata' });
  await browser.page.getByText('No datasets yet').waitFor();
});

afterEach(() => expect(browser.faults).toEqual([]));

/** Submits a job that writes the dataset of its own name. */
const submit = (name, { target, ...job }) =>
  client.submit(bench.definition({ name, ...job, target: { ...TARGET, dataset: name, ...target } }));
const runOnce = async (name, job) => client.wait((await submit(name, job)).run.id);
const runsOf = async (job) => (await client.runs({ job })).runs;
const visit = (path) => browser.page.goto(`${url}/#/${path}`);
const heading = (name) => browser.page.getByRole('heading', { name, exact: true }).waitFor();
const region = (name) => browser.page.getByRole('region', { name, exact: true });
const button = (name) => browser.page.getByRole('button', { name, exact: true });

/** Also at the width of a phone, where only tables may scroll sideways. */
async function look(name) {
  const { page, shoot } = browser;
  await shoot(name);
  const wide = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 1400 });
  await shoot(`${name}-narrow`);
  expect(await page.locator('main').evaluate((main) => main.scrollWidth), name).toBe(390);
  await page.setViewportSize(wide);
}

test('a second press neither repeats an action nor hits the button that takes its place', async () => {
  const { page } = browser;
  await submit('twice', { sources: ['in/one/'], schedule: NEVER });
  await visit('workers');
  await page.getByText('No worker is alive').waitFor();
  await visit('jobs/twice');
  await button('Run now').dblclick();
  await heading('twice queued');
  await button('Cancel run').dblclick({ delay: 150 });
  await heading('twice cancelled');
  await button('Retry').click();
  await heading('twice queued');
  await button('Cancel run').click({ trial: true });
  await button('Cancel run').press('Enter');
  await page.keyboard.press('Enter');
  await heading('twice cancelled');
  await button('Retry').click({ trial: true });
  expect((await runsOf('twice')).map(({ trigger, status }) => [trigger, status])).toEqual([
    ['retry', 'cancelled'],
    ['manual', 'cancelled'],
  ]);

  await Promise.all([bench.start('worker'), bench.start('worker')]);
  await visit('workers');
  await expect.poll(() => page.getByText('Idle').count()).toBe(2);
  await look('workers');
  expect(await client.datasets()).toEqual([]);
});

test('a retry asks before it overwrites a newer version or undoes a restore', async () => {
  const { page, press } = browser;
  const old = await runOnce('asked', { sources: ['in/one/'] });
  await runOnce('asked', { sources: [{ rows: [{ a: 2 }] }] });
  await visit(`runs/${old.id}`);
  await press('Retry');
  await heading('Overwrite a newer version?');
  await page.keyboard.press('Escape');
  expect(await runsOf('asked')).toHaveLength(2);

  await press('Retry');
  await button('Publish over version 2').waitFor();
  await runOnce('asked', { sources: [{ rows: [{ a: 3 }] }] });
  await client.restore('w/c/asked', 2);
  await press('Publish over version 2');
  await heading('Undo the restore?');
  await look('retry');
  expect(await bench.rows('w/c/asked')).toEqual([['2']]);
  await press('Publish over version 4');
  await page.getByRole('link', { name: 'A retry' }).waitFor();
  await heading('asked succeeded');
  expect(await bench.rows('w/c/asked')).toEqual([['1']]);
});

test('a long run shows its time as it passes, and no count that it does not know', async () => {
  const { page, press } = browser;
  bench.write({ 'in/growing/1.csv': 'a\n1' });
  utimesSync(bench.path('in/growing/1.csv'), new Date(), new Date());
  await visit('runs?job=slow');
  const { run } = await submit('slow', { sources: [{ path: 'in/growing/', stableFor: '1m' }] });
  const took = async () => (await cellsOf(page))[0]?.[4];
  await expect.poll(took).toMatch(/^[\d.]+ s$/);
  await expect.poll(took).not.toBe(await took());
  expect((await runsOf('slow'))[0].stage.name).toBe('plan');
  await visit(`runs/${run.id}`);
  await page.getByText('Stage plan').waitFor();
  await press('Cancel run');
  await heading('slow cancelled');
});

test('runs are filtered by any job through the address, and every time is in one zone that it names', async () => {
  const { page, field } = browser;
  await visit('runs?limit=1');
  await field('Status').selectOption('succeeded');
  await field('Job').selectOption('asked');
  expect(page.url()).toBe(`${url}/#/runs?limit=1&status=succeeded&job=asked`);
  await page.reload();
  const [retry] = await runsOf('asked');
  const inKolkata = (time) => new Date(Date.parse(time) + 5.5 * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');
  const shown = (time) => `${inKolkata(time).replace(/:00$/, '')} UTC+5:30`;
  await expect
    .poll(async () => (await cellsOf(page)).map((row) => row.slice(0, 4)))
    .toEqual([['succeeded', 'asked', 'w/c/asked', `${shown(retry.createdAt)}retry for ${shown(retry.scheduledAt)}`]]);
  await expect.poll(() => field('Job').locator('option').allTextContents()).toEqual(['Any', 'asked', 'slow', 'twice']);
});

test("a run's page shows its checks, its merge and what it set aside, and its job the failure", async () => {
  const { page } = browser;
  bench.write({ 'in/keyed/1.csv': 'id,n\n1,5\n1,6\n2,7\n3,8,9\n', 'in/keyed/2.csv': 'id,n\n"4,1\n' });
  await submit(LONG, {
    sources: ['in/keyed/'],
    key: ['id'],
    errorsInto: 'w/c/rejects',
    badFiles: 'setAside',
    checks: { notNull: ['n'], rules: { positive: 'n > 0' } },
    target: { mode: 'merge' },
    schedule: NEVER,
    expect: { newRowsEvery: '26h' },
  });
  await submit('totals', { sources: ['in/one/'], schedule: { after: [LONG] } });
  await visit(`runs/${(await client.trigger(LONG)).id}`);
  await heading(`${LONG} succeeded`);
  const firstTwo = async (name) => (await cellsOf(region(name))).map((row) => row.slice(0, 2).join(' '));
  expect(await firstTwo('Checks')).toEqual(['passed notNull.n', 'passed rules.positive']);
  expect(await firstTwo('Merge')).toEqual(['inserted 2', 'updated 0', 'ignored 1', 'deleted 0']);
  expect(await region('Set aside').textContent()).toMatch(
    /w\/c\/rejects1 bad row and 1 unreadable file.*keyed\/2\.csv/,
  );
  await look('run-results');

  bench.write({ 'in/keyed/3.csv': 'id,n\n5,-1\n' });
  await visit(`runs/${(await client.trigger(LONG)).id}`);
  await region('Checks').getByText('1 of 2 failed').waitFor();
  await region('Checks').getByText('n = "-1"').waitFor();
  await region('Set aside')
    .getByRole('button', { name: /Quotes/ })
    .waitFor();
  await look('run-failed');

  await visit('jobs/totals');
  await page.getByText(`Held up: ${LONG} has failed`).waitFor();
  await page.getByText('stale input').waitFor();
  await look('job-held');
  await page.getByRole('link', { name: 'Open that job' }).press('Enter');
  await region('The last run failed').getByText('rules.positive failed').waitFor();
  await expect.poll(() => firstTwo('Chain')).toEqual(['is followed by totals']);
  await look('job-failed');
  await visit('jobs');
  await page.getByText('stale input').waitFor();
  await look('jobs');
  await visit('runs');
  await page.getByRole('link', { name: 'twice' }).first().waitFor();
  await look('runs');
});

test('the grid is green only for the windows that the target holds, whoever has changed it', async () => {
  const { page, press, field } = browser;
  // The bad row lies past the head, so that the run fails after it has found its files.
  const faulty = `${'3\n'.repeat(70_000)}1,2\n${'3\n'.repeat(5000)}`;
  for (const [ago, rows] of Object.entries({ 2: '2\n', 3: faulty, 4: '4\n' }))
    bench.write({ [`in/days/${dayOf(ago)}/1.csv`]: `a\n${rows}` });
  const sources = [{ path: 'in/days/', time: { last: 'period' } }];
  await submit('daily', { sources, target: { mode: 'append' }, schedule: { cron: '0 0 * * *' } });
  await visit('jobs/daily');
  await press('Backfill');
  await field('From').fill(`${dayOf(4)}T05:30`);
  await field('Before').fill(`${dayOf(1)}T05:30`);
  await look('backfill');
  await press('Run 3 windows');
  await region('Windows').getByText('2 succeeded').waitFor();
  expect(await bench.rows('w/c/daily')).toEqual([['4'], ['2']]);

  await client.restore('w/c/daily', 1);
  const cell = (ago, status) =>
    region('Windows').getByRole('link', { name: `${dayOf(ago)} 05:30 to ${dayOf(ago - 1)} 05:30 UTC+5:30: ${status}` });
  await cell(2, 'missing').waitFor();
  await page.getByText('missing windows').waitFor();
  await look('job');
  await cell(2, 'missing').press('ArrowLeft');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('1.csv line').waitFor();
  expect((await cellsOf(region('Rows per source')))[0].slice(1)).toEqual(['1', '–', '–', '–', '–']);
});

test('a fix asks before it undoes a restore, and reaches the files that its run has taken', async () => {
  const { page, press } = browser;
  const runAgain = async () => client.wait((await client.trigger('mended')).id);
  bench.write({ 'in/mended/0.csv': 'n\n1\n' });
  await submit('mended', { sources: ['in/mended/'], target: { mode: 'append' }, schedule: NEVER });
  await runAgain();
  bench.write({ 'in/mended/1.csv': 'n\n2\n' });
  await runAgain();
  bench.write({ 'in/mended/2.csv': '%PDF-1.4\n', 'in/mended/a,(3).csv': 'n\n3\nx\n', 'in/mended/{4}.csv': 'n\n4\n' });
  await visit(`runs/${(await runAgain()).id}`);
  await client.restore('w/c/mended', 1);
  await press('Set bad files aside');
  await press('Save the job');
  await heading('Undo the restore?');
  expect(await bench.rows('w/c/mended')).toEqual([['1']]);
  await press('Publish over version 3');
  await heading('mended succeeded');
  expect(await bench.rows('w/c/mended')).toEqual([['1'], ['2'], ['3'], ['4']]);

  await press('Keep as text');
  await press('Save the job');
  await page.getByText('Read again: 3 files').waitFor();
  await heading('mended succeeded');
  expect(await bench.rows('w/c/mended')).toEqual([['1'], ['2'], ['3'], ['x'], ['4']]);
});

test('open pages follow what other programs do, and a viewer can change nothing', async () => {
  const { token } = await client.createToken('guest', 'viewer');
  const { pass } = await new Client({ url, token }).link();
  const { page: jobPage } = await openPage(`${url}/#pass=${pass}`);
  await jobPage.getByRole('link', { name: 'Jobs' }).click();
  await jobPage.getByRole('link', { name: 'twice', exact: true }).click();
  await jobPage.getByText('guest').waitFor();
  await visit('datasets/w/c/asked');
  await region('Preview').getByRole('cell', { name: '1', exact: true }).waitFor();
  for (const name of ['Run now', 'Pause', 'Delete'])
    expect(await jobPage.getByRole('button', { name, exact: true }).isDisabled()).toBe(true);

  await client.pause('twice');
  await bench.publish({ name: 'asked', sources: [{ rows: [{ a: 77 }] }], target: { dataset: 'asked' } });
  await jobPage.getByRole('heading', { name: 'twice paused' }).waitFor();
  await region('Preview').getByRole('cell', { name: '77' }).waitFor();
});
