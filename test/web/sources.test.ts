import { existsSync } from 'node:fs';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { cellsOf, dropFiles, openPage } from '../support/browser.ts';
import { Bench } from '../support/in-process.ts';
import { workbookOf } from '../support/workbooks.ts';
import { zipOf } from '../support/zip.ts';

const LONG = 'orders_of_the_northern_regional_distribution_centre_after_reconciliation';
const TIMES = ['2026-11-30 23:59:59', '2026-12-01 00:00:00', '2026-12-31 23:59:59', '2027-01-01 00:00:00'];
const lines = (...rows) => `${rows.join('\n')}\n`;
const bench = new Bench({
  'store/w/c/times/1.csv': lines('id,at', ...TIMES.map((time, at) => `${at},${time}`)),
  'store/w/c/a/1.csv': lines('id', 1, 2, 3),
  'store/w/c/b/1.csv': lines('id', 2, 3, 4),
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`store/x/many/${at}_${LONG}/1.csv`, lines('id', at)])),
});
let link: string;
let tab: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  await bench.parquet(
    'store/w/c/texts/1.parquet',
    "FROM (VALUES (1, '30.11.2026'), (2, '31.12.2026'), (3, 'soon')) t(id, day)",
  );
  ({ link } = await bench.start('serve'));
});
afterEach(async () => {
  expect(tab.faults).toEqual([]);
  await tab.page.context().close();
});

async function open(options = {}) {
  tab = await openPage(link, options);
  const { page } = tab;
  const rows = () => cellsOf(page.getByRole('region', { name: 'Preview' }));
  const button = (name) => page.getByRole('button', { name, exact: true });
  return { ...tab, button, shows: (expected) => expect.poll(rows).toEqual(expected) };
}
const sourcesOn = (page) => page.locator('.react-flow__node-source strong').allTextContents();

test('1 to 31 December publishes both days whole, and a half-filled end blocks Save', async () => {
  const { page, press, field, button, shoot, shows } = await open();
  await press('Add w/c/times');
  await press('Choose rows and columns of times');
  await field('Date range').check();
  await field('Start date').fill('2026-12-01');
  await field('End date').pressSequentially('1231');
  await page.getByRole('status').getByText('The end is only half filled in.').waitFor();
  await shoot('half-filled');
  await press('Undo');
  expect(await field('End date').evaluate((input: HTMLInputElement) => input.validity.badInput)).toBe(false);
  await field('End date').pressSequentially('1231');
  await page.keyboard.press('Escape');
  expect(await button('Save').isDisabled()).toBe(true);

  await press('Finish the time filter of times');
  await field('End date').pressSequentially('12312026');
  await page.getByText('Takes from 1 December 2026 up to and including 31 December 2026.').waitFor();
  await page.keyboard.press('Backspace');
  await expect.poll(() => button('Save').isDisabled()).toBe(true);
  await page.keyboard.type('2026');
  await field('Set times of day').check();
  await field('End time').fill('12:00');
  await shows([['1', '2026-12-01T00:00:00']]);
  await shoot('range');
  await field('Set times of day').uncheck();
  await press('Save');
  await field('Dataset name').fill('december');
  for (const label of ['Next', 'Submit']) await press(label);
  await page.getByRole('heading', { name: /succeeded/ }).waitFor();
  expect((await bench.rows('w/curated/december')).map(([id]) => id)).toEqual(['1', '2']);
});

test('a date in text that is left out filters, and a row that would fail is shown with its fix', async () => {
  const { page, press, field, shoot, shows } = await open();
  await press('Add w/c/texts');
  await press('Choose rows and columns of texts');
  await page.getByRole('checkbox', { name: /^day/ }).uncheck();
  await field('Date range').check();
  await field('Start date').fill('2026-12-01');
  await field('Take the time from').selectOption('day');
  await field('Written as').pressSequentially('%d.%m.%Y');
  await page.getByRole('alert').getByText('"soon" does not fit date').waitFor();
  await shoot('failing-row');
  await press('Set bad rows aside');
  await page.getByText('1 row; 1 bad row would be set aside').waitFor();
  await shows([['2']]);

  await field('Filter').fill('missing > 0');
  await page.getByRole('complementary', { name: 'Source texts' }).getByRole('alert').getByText('missing').waitFor();
  await shoot('source-error');
});

test('no slip of the hand changes an Except, every change can be undone, and each tab has its own draft', async () => {
  const { page, press, field, button, shows } = await open();
  await button('Add w/c/a').dblclick();
  await press('Add w/c/b');
  await field('Operation').selectOption('except');
  await page.getByRole('group', { name: 'Source a' }).click();
  for (const label of ['Disconnect', 'Connect a', 'Save']) await press(label);
  await button('Cancel').press('Backspace');
  await button('Cancel').press('Control+z');
  await press('Cancel');
  await shows([['1']]);

  await field('Filter').pressSequentially('id > 1');
  await page.getByRole('group', { name: 'Source a' }).press('Backspace');
  expect(await sourcesOn(page)).toEqual(['b']);
  await page.keyboard.press('Control+z');
  await page.getByText('The result has no rows').waitFor();
  await press('Undo');
  await shows([['1']]);
  await page.keyboard.press('Control+Shift+Z');
  await page.getByText('The result has no rows').waitFor();

  const other = await page.context().newPage();
  await other.goto(page.url());
  await press('Add w/c/times', other);
  await page.reload();
  await expect.poll(() => sourcesOn(page)).toEqual(['a', 'b']);
  expect(await sourcesOn(other)).toEqual(['a', 'b', 'times']);
});

test('Cancel stops an upload', async () => {
  const { page, press } = await open();
  await page.route('**/files/slow.csv*', () => {});
  await dropFiles(page, { 'slow.csv': 'id\n1\n', 'next.csv': 'id\n2\n' });
  await Promise.all([page.waitForRequest('**/files/slow.csv*'), press('Upload')]);
  await Promise.all([page.waitForEvent('requestfailed', (request) => request.method() === 'PUT'), press('Cancel')]);
  expect([await sourcesOn(page), existsSync(bench.path('store/main/uploads/next'))]).toEqual([[], false]);
});

test('sheets are chosen on upload and later, and so are the members of an archive', async () => {
  const { page, press, field, shoot, shows } = await open();
  const book = await workbookOf({ North: [['id'], [1]], South: [['id'], [2]], West: [['id'], [3]] });
  const archive = zipOf({ 'readme.pdf': '%PDF', 'data/1.JSONL': '{"id": 4}\n{"id": "-"}\n' });
  await field('Files to upload').setInputFiles([
    { name: 'book.xlsx', mimeType: '', buffer: book },
    { name: 'export.zip', mimeType: '', buffer: archive },
  ]);
  await field('Read from archives').selectOption('Only JSON files');
  await shoot('upload-archive');
  await press('Upload');
  await field('South').check();
  await shoot('sheets');
  await press('Add to the canvas');
  await shows([['4'], ['-'], ['1'], ['2']]);

  await press('Choose rows and columns of South');
  await field('Sheet').selectOption('West');
  expect(await sourcesOn(page)).toEqual(['export', 'North', 'West']);
  await press('Choose rows and columns of export');
  await field('Values that mean null').fill('-');
  await shows([['4'], ['null'], ['1'], ['3']]);
  await shoot('reading');

  // Each is there already, and leave for one file is none for the next.
  await field('Files to upload').setInputFiles([
    { name: 'export.zip', mimeType: '', buffer: zipOf({ '2.jsonl': '{"id": 5}\n' }) },
    { name: 'book.xlsx', mimeType: '', buffer: await workbookOf({ North: [['id'], [6]], West: [['id'], [7]] }) },
  ]);
  for (const label of ['Upload', 'Overwrite']) await press(label);
  await page.getByText('already has a file "book.xlsx"').waitFor();
  await press('Overwrite');
  await shows([['5'], ['6'], ['7']]);
});

test.each([1440, 390])('twelve sources with long names fit the canvas at %i px', async (width) => {
  const { page, press, field, shoot } = await open({ viewport: { width, height: 860 } });
  await page.getByRole('button', { name: `Add x/many/0_${LONG}` }).focus();
  for (let added = 0; added < 12; added++) for (const key of ['Enter', 'Tab']) await page.keyboard.press(key);
  await page.getByText('12 rows').waitFor();
  const outside = () =>
    page.locator('.canvas').evaluate((canvas) => {
      const frame = canvas.getBoundingClientRect();
      const boxes = [...canvas.querySelectorAll('.node')].map((node) => node.getBoundingClientRect());
      return boxes.filter(
        (box) => box.top < frame.top || box.bottom > frame.bottom || box.left < frame.left || box.right > frame.right,
      ).length;
    });
  await expect.poll(outside).toBe(0);
  await shoot(`twelve-${width}`);
  await press(`Choose rows and columns of 11_${LONG}`);
  await field('Date range').waitFor();
  await expect.poll(outside).toBe(0);
  await shoot(`twelve-source-${width}`);
  expect(await page.locator('main').evaluate((main) => main.scrollWidth)).toBe(width);
});
