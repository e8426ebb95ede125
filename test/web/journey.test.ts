import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cellsOf, dropFiles, openPage } from '../support/browser.ts';
import { Bench, parseCsv } from '../support/in-process.ts';

const EUROPE = `order_id;amount;ordered_at;Country;note;internal
9007199254740993;19,90;2026-02-27;DE;too early;a
9007199254740995;1234567890123456,78;2026-03-02;FR;=1+1;b
9007199254740997;0,00;2026-03-03;DE;free;c
9007199254740999;7,25;2026-03-04;NL;<img src=x onerror=alert(1)>;d
`;
const AMERICA =
  'order_id,amount,ordered_at,country,channel\n17,5.50,2026-03-05,US,web\n18,120.00,2026-03-06,CA,store\n';

const PUBLISHED = [
  ['9007199254740995', '1234567890123456.78', '2026-03-02', 'FR', '=1+1', 'unknown'],
  ['9007199254740999', '7.25', '2026-03-04', 'NL', '<img src=x onerror=alert(1)>', 'unknown'],
  ['17', '5.50', '2026-03-05', 'US', null, 'web'],
  ['18', '120.00', '2026-03-06', 'CA', null, 'store'],
];

test('two files from the desk become a recurring union, which is watched, reopened and downloaded', async () => {
  const bench = new Bench({
    'store/sales/raw/orders_us/march.csv': AMERICA,
    'store/sales/raw/returns/all.csv': 'order_id\n17\n',
  });
  const { page, faults, press, field, shoot } = await openPage((await bench.start('serve')).link);
  await page.getByText('Drag datasets here').waitFor();
  expect(page.url()).not.toContain('pass=');
  await shoot('empty');

  await dropFiles(page, { 'orders eu.csv': EUROPE });
  await field('Workspace').fill('sales');
  await field('Collection').fill('raw');
  await shoot('upload');
  await press('Upload');
  await page.getByRole('button', { name: 'Choose rows and columns of orders_eu' }).waitFor();

  await page
    .getByRole('button', { name: 'Add sales/raw/orders_us' })
    .dragTo(page.locator('.canvas'), { targetPosition: { x: 330, y: 250 } });
  await page.getByRole('button', { name: 'Connect orders_us' }).waitFor();
  await field('Source orders_us')
    .locator('.react-flow__handle')
    .dragTo(field('Union node').locator('.react-flow__handle'), { steps: 5 });
  await page.getByRole('button', { name: 'Choose rows and columns of orders_us' }).waitFor();

  await press('Choose rows and columns of orders_eu');
  await page.getByRole('checkbox', { name: 'internal' }).uncheck();
  await field('Date range').check();
  await field('Start date').fill('2026-03-01');
  await field('Filter').fill('amount >');
  await page.getByText('is not an expression').waitFor();
  await field('Filter').fill('amount > 0');
  await shoot('source');
  await press('Done');

  const mapping = page.getByRole('table', { name: 'Column mapping' });
  await mapping.getByText('differ only in letter case').waitFor();
  await shoot('finding');
  await press('Merge into Country');
  await press('Add missing data', mapping.getByRole('row', { name: /^channel/ }));
  await field('Default value').fill('unknown');
  await shoot('default');
  await press('OK');
  const preview = page.getByRole('region', { name: 'Preview' });
  const shown = PUBLISHED.map((row) => row.map((cell) => cell ?? 'null'));
  await expect.poll(() => cellsOf(preview)).toEqual(shown);
  expect((await cellsOf(mapping)).slice(3)).toEqual([
    ['Country', 'Yes', 'Yes', 'text', '', ''],
    ['note', 'Yes', 'No', 'text', 'null', 'Add missing data'],
    ['channel', 'No', 'Yes', 'text', 'unknown', 'Change value'],
  ]);

  await page.reload();
  await expect.poll(() => cellsOf(preview)).toEqual(shown);
  await shoot('canvas');

  await press('Save');
  await field('Dataset name').fill('orders');
  await shoot('target');
  await press('Next');
  expect([await field('Degree of parallelism').inputValue(), await field('Cores').inputValue()]).toEqual(['30', '10']);
  await field('Recurring').check();
  await field('Repeat').selectOption({ label: 'Every month' });
  await field('Time').fill('06:00');
  await field('Time zone').fill('Europe/Berlin');
  expect(
    await field('Next runs')
      .getByText(/-01 06:00 UTC/)
      .count(),
  ).toBe(4);
  await shoot('schedule');
  await press('Submit');

  await page.getByRole('heading', { name: 'union-sales-orders succeeded' }).waitFor();
  expect(await bench.rows('sales/curated/orders')).toEqual(PUBLISHED);
  expect(await cellsOf(page.getByRole('region', { name: 'Rows per source' }))).toEqual([
    ['orders_eu', '1', '4', '2', '0', '2'],
    ['orders_us', '1', '2', '0', '0', '2'],
  ]);
  await page.getByRole('img', { name: /succeeded.*4 rows/ }).waitFor();
  await page.getByText('Succeeded: 4 rows').waitFor();
  await shoot('run');

  await page.getByRole('link', { name: 'sales/curated/orders' }).click();
  await expect.poll(() => cellsOf(preview)).toEqual(shown);
  await shoot('dataset');
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download CSV')]);
  expect(parseCsv(readFileSync(await download.path(), 'utf8'))[1]).toEqual(PUBLISHED[0].with(4, "'=1+1"));

  await page.getByRole('link', { name: 'union-sales-orders' }).first().click();
  await press('Edit on the canvas');
  await press('YAML');
  await press('Copy');
  await page.getByText('Copied').waitFor();
  await shoot('yaml');
  const saved = await bench.cli('jobs', 'show', 'union-sales-orders', '--definition');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(saved.stdout);
  expect(faults).toEqual([]);
});
