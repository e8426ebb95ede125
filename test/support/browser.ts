import { chromium } from 'playwright-core';
import { inject } from 'vitest';
import { onCleanUp } from './yard.mjs';

let browser: ReturnType<typeof chromium.launch> | undefined;

/** A fresh browser profile. `faults` gathers script errors, policy violations and requests to any other server. */
export async function openPage(url, options = {}) {
  if (!browser) {
    browser = chromium.launch({ executablePath: inject('chromium') });
    onCleanUp(async () => {
      await (await browser).close();
      browser = undefined;
    });
  }
  const context = await (await browser).newContext({
    viewport: { width: 1440, height: 860 },
    timezoneId: 'Europe/Berlin',
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(25_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  page.on('dialog', (dialog) => (dialog.type() === 'confirm' ? dialog.accept() : faults.push(dialog.message())));
  await page.goto(url);
  const folder = process.env.UNIONYARD_TEST_SCREENSHOTS;
  return {
    page,
    faults,
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    field: (label) => page.getByLabel(label, { exact: true }),
    shoot: async (name) =>
      folder && page.waitForTimeout(600).then(() => page.screenshot({ path: `${folder}/${name}.png` })),
  };
}

/** The text of each cell of a table's body, row by row. */
export const cellsOf = (within) =>
  within
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

/** Drops files on the page, as from the desktop. */
export async function dropFiles(page, files) {
  const dataTransfer = await page.evaluateHandle((given) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(given)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.getByRole('complementary', { name: 'Dataset Explorer' }).dispatchEvent('drop', { dataTransfer });
}
