import { expect, inject, test } from 'vitest';
import { cellsOf, openPage } from '../support/browser.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const dayOf = (ago) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);

test('without a pass the page asks for the token, and says when it is wrong', async () => {
  const { url } = await new Bench({}, { env: { UNIONYARD_TOKEN: TOKEN } }).start('serve');
  const { page, press, field, shoot } = await openPage(`${url}/#pass=1.expired`);
  await page.getByText('That link has expired.').waitFor();
  await shoot('sign-in');
  await field('Token or link').fill('wrong');
  await press('Sign in');
  await page.getByText('That is not the token of this server.').waitFor();
  await field('Token or link').fill(TOKEN);
  await press('Sign in');
  await page.getByText('No datasets yet').waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(TOKEN);
});

test('runs are filtered through the address and change live; one is cancelled, retried and restored', async () => {
  const job = (name) => ({ name, sources: [{ dataset: 'w/c/in' }], target: { ...TARGET, mode: 'replace' } });
  const bench = new Bench(
    { 'store/w/c/in/1.csv': 'a,b\n1,2\n', 'one.json': job('one'), 'two.json': job('two') },
    { redis: inject('redis') },
  );
  const { link, url } = await bench.start('scheduler');
  const { page, faults, press, field, shoot } = await openPage(link);
  await page.getByRole('link', { name: 'Workers' }).click();
  await page.getByText('No worker is alive').waitFor();
  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByText('No runs yet').waitFor();
  await bench.json('submit', 'one.json');
  await page.getByRole('link', { name: 'one' }).click();
  await page.getByText('No worker is alive').waitFor();
  await shoot('queued');
  await press('Cancel run');
  await press('Retry');
  await page.getByRole('heading', { name: 'one queued' }).waitFor();
  await bench.start('worker');
  await page.getByRole('heading', { name: 'one succeeded' }).waitFor();

  bench.write({ 'store/w/c/in/2.csv': 'a,b\n3,4\n' });
  await bench.json('submit', 'two.json', '--wait');
  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('link', { name: 'two' }).waitFor();
  await shoot('runs');
  await field('Status').selectOption('succeeded');
  await field('Job').selectOption('one');
  expect(page.url()).toBe(`${url}/#/runs?status=succeeded&job=one`);
  await page.reload();
  await expect.poll(async () => (await cellsOf(page)).map((row) => row.slice(0, 2))).toEqual([['succeeded', 'one']]);

  await page.getByRole('link', { name: 'w/c/out' }).click();
  await press('Restore version 1');
  await press('Restore');
  await page.getByText('A restore of 1').waitFor();
  expect(await bench.rows()).toEqual([['1', '2']]);
  await page.getByRole('link', { name: 'Workers' }).click();
  await page.getByText('Idle').waitFor();
  await shoot('workers');
  expect(faults).toEqual([]);
});

test("a job's page backfills its windows, shows each by status, and pauses", async () => {
  const days = [2, 3, 4, 5, 6, 7].map((ago) => [
    `store/w/c/in/${dayOf(ago)}/1.csv`,
    `a,b\n${'1,2\n'.repeat(ago)}${ago === 4 ? '1,2,3\n' : ''}`,
  ]);
  const job = {
    name: 'daily',
    sources: [{ dataset: 'w/c/in', time: { last: 'period' } }],
    target: { ...TARGET, mode: 'append' },
    schedule: { cron: '0 0 * * *' },
  };
  const bench = new Bench({ ...Object.fromEntries(days), 'job.json': job });
  const { link } = await bench.start('serve');
  await bench.json('submit', 'job.json');
  const { page, faults, press, field, shoot } = await openPage(link, { colorScheme: 'dark' });
  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByRole('link', { name: 'daily' }).waitFor();
  await shoot('jobs');
  await page.getByRole('link', { name: 'daily' }).click();
  await press('Backfill');
  await field('From').fill(`${dayOf(7)}T00:00`);
  await field('Before').fill(`${dayOf(1)}T00:00`);
  await shoot('backfill');
  await press('Run 6 windows');
  const windows = page.getByRole('region', { name: 'Windows' });
  await windows.getByText('5 succeeded').waitFor();
  expect(await bench.rows()).toHaveLength(23);
  await press('Pause');
  await page.getByRole('heading', { name: 'daily paused' }).waitFor();
  await shoot('job');
  await windows.getByRole('link', { name: `${dayOf(4)} 00:00 to ${dayOf(3)} 00:00 UTC: failed` }).click();
  await page.getByRole('alert').getByText('1.csv line 6').waitFor();
  await shoot('failed');
  expect(faults).toEqual([]);
});
