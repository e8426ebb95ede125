import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { openPage } from '../support/browser.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

test('the page saves only over the job that it has seen, and is signed out with its token', async () => {
  const bench = new Bench({ 'in/a.csv': 'id\n1\n' }, { env: { UNIONYARD_TOKEN: TOKEN } });
  const { url } = await bench.start('serve');
  const admin = new Client({ url, token: TOKEN });
  const job = bench.definition({ name: 'j', sources: ['in/a.csv'], target: TARGET, schedule: { cron: '0 0 1 1 *' } });
  await admin.submit(job);
  const { token } = await admin.createToken('analyst', 'editor');
  const { pass } = await new Client({ url, token }).link();
  const { page, press, faults } = await openPage(`${url}/#pass=${pass}`);
  const openJob = async () => {
    await page.getByRole('link', { name: 'Jobs' }).click();
    await page.getByRole('link', { name: 'j', exact: true }).click();
    await press('Edit on the canvas');
  };
  const save = async () => {
    for (const button of ['Save', 'Next', 'Submit']) await press(button);
  };

  await openJob();
  await admin.submit({ ...job, retries: 1 });
  await save();
  await page.getByText('in a version that you have not seen').waitFor();
  expect(await admin.job('j')).toMatchObject({ definition: { retries: 1 }, updatedBy: 'UNIONYARD_TOKEN' });

  await page.reload();
  await openJob();
  await save();
  await expect.poll(() => admin.job('j')).toMatchObject({ definition: { retries: 1 }, updatedBy: 'analyst' });

  await admin.revokeToken('analyst');
  await page.getByText('Your session has ended.').waitFor();
  expect(faults).toEqual([]);
});
