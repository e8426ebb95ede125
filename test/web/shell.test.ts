import { beforeAll, expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { openPage } from '../support/browser.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const OUTAGE = 'The server does not answer';

let bench: Bench;
let server: Awaited<ReturnType<Bench['start']>>;
let browser: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  bench = new Bench({}, { env: { UNIONYARD_TOKEN: TOKEN } });
  server = await bench.start('serve');
  browser = await openPage(`${server.url}/#pass=1.expired`, { viewport: { width: 390, height: 700 } });
});

async function signIn(token) {
  await browser.field('Token or link').fill(token);
  await browser.press('Sign in');
}

test('without a pass the page asks for the token, also at a path that lacks the #', async () => {
  const { page, shoot } = browser;
  await page.getByText('That link has expired.').waitFor();
  await shoot('sign-in');
  await page.goto(`${server.url}/datasets/w/c/out`);
  expect(page.url()).toBe(`${server.url}/#/datasets/w/c/out`);
  await page.clock.install();
  await page.goto(`${server.url}/runs?status=failed`);
  await signIn('wrong');
  await page.getByText('This server knows no such token').waitFor();
  await signIn(TOKEN);
  await page.getByText('No run matches').waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(TOKEN);
});

test('a server that hangs is reported within sight, and the page catches up when it is back', async () => {
  const { page, shoot } = browser;
  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByText('No recurring jobs yet').waitFor();
  server.child.kill('SIGSTOP');
  await page.clock.fastForward(7000);
  const { x, y, width } = await page.getByText(OUTAGE).boundingBox();
  expect([x, width, y < 200]).toEqual([0, 390, true]);
  await shoot('outage');
  server.child.kill('SIGCONT');
  const job = { name: 'later', sources: [{ rows: [{ a: 1 }] }], target: TARGET, schedule: { cron: '0 0 1 1 *' } };
  await new Client({ url: server.url, token: TOKEN }).submit(job);
  await page.getByRole('link', { name: 'later' }).waitFor();
  await page.getByText(OUTAGE).waitFor({ state: 'hidden' });
});

test('signing out holds for every tab', async () => {
  const other = await browser.page.context().newPage();
  await other.goto(server.url);
  await browser.press('Sign out', other);
  await browser.page.getByRole('heading', { name: 'Sign in to Unionyard' }).waitFor();
  await other.close();
});

test('a server that comes back with a new token ends the session, and is no outage', async () => {
  const { page, faults } = browser;
  await signIn(TOKEN);
  await page.getByRole('link', { name: 'later' }).waitFor();
  server.child.kill();
  await server.ended;
  await page.getByText(OUTAGE).waitFor();
  await bench.start('serve', ['--port', new URL(server.url).port], { UNIONYARD_TOKEN: `new-${TOKEN}` });
  await page.getByText('its token was replaced or revoked').waitFor();
  expect(await page.getByText(OUTAGE).count()).toBe(0);
  expect(faults).toEqual([]);
});
