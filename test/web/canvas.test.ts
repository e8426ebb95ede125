import { expect, test } from 'vitest';
import { cellsOf, openPage } from '../support/browser.ts';
import { Bench, TARGET } from '../support/in-process.ts';

test('the keyboard alone adds sources, and one click settles a clash of types', async () => {
  const bench = new Bench();
  await bench.parquet('store/w/c/a/1.parquet', "SELECT '007' AS account");
  await bench.parquet('store/w/c/b/1.parquet', 'SELECT 8 AS account');
  const { page, faults, field, shoot } = await openPage((await bench.start('serve')).link, { colorScheme: 'dark' });
  await page.getByRole('button', { name: 'Add w/c/a' }).focus();
  for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByText('1 conflict').waitFor();
  await shoot('conflict-dark');
  await page.getByRole('button', { name: 'Keep as text' }).press('Enter');
  const preview = page.getByRole('region', { name: 'Preview' });
  await expect.poll(() => cellsOf(preview)).toEqual([['007'], ['8']]);

  await page.getByRole('group', { name: 'Source b' }).press('Enter');
  await field('Place among the sources').selectOption('0');
  await expect.poll(() => cellsOf(preview)).toEqual([['8'], ['007']]);
  await page.getByRole('group', { name: 'Source b' }).press('Delete');
  await expect.poll(() => cellsOf(preview)).toEqual([['007']]);
  expect(faults).toEqual([]);
});

test('a saved job goes through the canvas and keeps what the canvas does not show', async () => {
  const job = {
    name: 'kept',
    sources: [
      { dataset: 'w/c/a', summarize: { by: ['k'], values: { n: 'count()' } }, csv: { nulls: ['-'] }, minFiles: 1 },
      { sources: [{ rows: [{ k: 'x', n: { number: '9007199254740993' } }] }], operation: 'distinct' },
    ],
    orderBy: ['k desc'],
    errorsInto: 'w/c/bad',
    target: { ...TARGET, format: 'csv', keepVersions: 7, csv: { delimiter: ';' } },
    schedule: { cron: '5 4 29 2 *' },
    timezone: 'Asia/Tokyo',
    timeout: '5m',
    cores: 3,
  };
  const bench = new Bench({ 'store/w/c/a/1.csv': 'k,v\na,1\n', 'job.json': job });
  const { link, url } = await bench.start('serve');
  await bench.json('submit', 'job.json');
  const { page, press, field } = await openPage(link);
  await page.getByRole('heading', { name: 'Configure Union' }).waitFor();
  await page.goto(`${url}/#/jobs/kept`);
  await press('Edit on the canvas');
  await press('Choose rows and columns of a');
  await page.getByText('Kept from the job file: summarize.').waitFor();
  await field('Filter').fill('v > 0');
  for (const label of ['Save', 'Next', 'Submit']) await press(label);
  await page.getByRole('button', { name: 'Run now' }).waitFor();
  job.sources[0].where = 'v > 0';
  expect(await bench.json('jobs', 'show', 'kept', '--definition')).toEqual(job);
});

test('among 2,000 datasets and 500 columns, any one is found', async () => {
  const names = Array.from({ length: 500 }, (_, at) => `column_${at}`);
  const wide = (from) => `${names.slice(from).join()}\n${`${names.slice(from).map((_, at) => at)}\n`.repeat(80)}`;
  const many = Array.from({ length: 2000 }, (_, at) => [`store/w/c${at % 2}/set_${at}/1.csv`, 'a,b\n1,2\n']);
  const bench = new Bench({
    ...Object.fromEntries(many),
    'store/w/c0/wide_a/1.csv': wide(0),
    'store/w/c1/wide_b/1.csv': wide(1),
  });
  const { page, press, field, shoot } = await openPage((await bench.start('serve')).link);
  await field('Search datasets').fill('wide');
  await press('Add w/c0/wide_a');
  await press('Add w/c1/wide_b');
  await page.getByRole('region', { name: 'Preview' }).getByRole('columnheader', { name: 'column_29 ' }).waitFor();
  await shoot('wide');
  await field('Find a column').fill('_499');
  await expect
    .poll(() => cellsOf(page.getByRole('table', { name: 'Column mapping' })))
    .toEqual([['column_499', 'Yes', 'Yes', 'integer', '', '']]);
});

test('a file in another encoding and a bad row are settled on the page, and a job by period appends', async () => {
  const bench = new Bench({ 'store/w/c/a/1.csv': Buffer.from('day;t\n2026-03-01;café\n2026-03-02;x;y\n', 'latin1') });
  const { page, press, field } = await openPage((await bench.start('serve')).link);
  await press('Add w/c/a');
  await press('Choose rows and columns of a');
  await field('Encoding').selectOption('windows-1252');
  await page.keyboard.press('Escape');
  await press('Set bad rows aside');
  await expect.poll(() => cellsOf(page.getByRole('region', { name: 'Preview' }))).toEqual([['2026-03-01', 'café']]);

  await press('Choose rows and columns of a');
  await page.getByRole('checkbox', { name: 'day' }).waitFor();
  await field('Time interval').check();
  await field('Unit').selectOption('period');
  await press('Save');
  await field('Dataset name').fill('days');
  for (const label of ['Next', 'Submit']) await press(label);
  // No file has come for the last period.
  await page.getByRole('heading', { name: 'union-w-days skipped' }).waitFor();
  expect(await bench.json('jobs', 'show', 'union-w-days', '--definition')).toMatchObject({
    sources: [{ time: { column: 'day', last: 'period' } }],
    errorsInto: 'w/errors/bad_rows',
    target: { mode: 'append' },
  });
});
