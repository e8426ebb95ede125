import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { cellsOf, openPage } from '../support/browser.ts';
import { Bench, OUT, sql, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const FILES = Object.fromEntries(
  Array.from({ length: 30 }, (_, at) => [`in/day (${at + 10}).csv`, `id,shop,note\n${at},s${at % 2},=1+1\n`]),
);

test("a dataset's page, the lineage and the tokens do what an admin asks, and a viewer only looks", async () => {
  const bench = new Bench(FILES, { env: { UNIONYARD_TOKEN: TOKEN } });
  const job = { name: 'load', sources: ['in'], target: { ...TARGET, mode: 'replace', partitionBy: ['shop'] } };
  await bench.publish({ ...job, sources: ['in/*10*'] });
  await bench.publish(job);
  const { url, link } = await bench.start('serve');
  const admin = new Client({ url, token: TOKEN });
  await admin.submit(bench.definition({ ...job, schedule: { cron: '0 0 1 1 *' } }));
  const { page, press, field, faults, shoot } = await openPage(link);
  const section = (name) => page.getByRole('region', { name, exact: true });
  const dialog = page.getByRole('dialog');
  const clipboard = () => page.evaluate('navigator.clipboard.readText()');

  await page.getByRole('link', { name: 'Lineage', exact: true }).click();
  await page.getByRole('link', { name: 'load Job, has not run' }).waitFor();
  await shoot('lineage');
  await page.getByRole('link', { name: `${OUT} Dataset` }).click();

  const listed = async () => (await cellsOf(section('Files'))).map(([first]) => first.split('/').at(-1));
  await press('Next');
  await expect.poll(listed).toEqual([35, 36, 37, 38, 39].map((day) => `day (${day}).csv`));
  await field('Search files').fill('y (12)');
  await expect.poll(listed).toEqual(['day (12).csv']);
  await page.getByRole('radio', { name: 'Partitions' }).check();
  await expect.poll(listed).toEqual(['shop = s0', 'shop = s1']);

  await press('Copy statement 1');
  await section('DDL').getByText('Copied').waitFor();
  await sql(await clipboard());
  expect(await sql('SELECT count(*) FROM "out"')).toEqual([['30']]);

  const [download] = await Promise.all([page.waitForEvent('download'), press('Download workbook')]);
  expect(download.suggestedFilename()).toBe('out.xlsx');
  bench.write({ 'back.xlsx': readFileSync(await download.path()) });
  expect((await bench.union({ sources: ['back.xlsx'] })).rows).toEqual(await bench.rows());
  await shoot('dataset');

  await press('Restore version 1');
  await dialog.getByText('in place of the 30 rows of version 2').waitFor();
  await press('Pause load');
  await expect.poll(() => admin.job('load')).toMatchObject({ paused: true });
  await press('Restore', dialog);
  await page.getByText('A restore of 1').waitFor();
  expect(await bench.rows()).toHaveLength(1);

  await page.getByRole('link', { name: 'Tokens' }).click();
  await press('New token');
  await field('Name').fill('guest');
  await field('Your own token').fill('wrong');
  await press('Create');
  await dialog.getByText('Your own token is wrong').waitFor();
  await field('Your own token').fill(TOKEN);
  await press('Create');
  await press('Copy the new token');
  await page.getByText('Copied').waitFor();
  const token = await clipboard();
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toMatch(
    new RegExp(`${TOKEN}|${token}`),
  );
  await shoot('tokens');

  const { pass } = await new Client({ url, token }).link();
  const guest = (await openPage(`${url}/#pass=${pass}`)).page;
  await guest.getByTitle('Signed in as guest, with the role viewer').waitFor();
  await guest.goto(`${url}/#/datasets/${OUT}`);
  for (const name of ['Delete', 'Restore version 2'])
    expect(await guest.getByRole('button', { name, exact: true }).isDisabled()).toBe(true);
  expect(await guest.getByRole('link', { name: 'Tokens' }).count()).toBe(0);
  await press('Revoke guest');
  await press('Revoke', dialog);
  await page.getByText('No named tokens yet').waitFor();
  await expect(new Client({ url, token }).me()).rejects.toMatchObject({ code: 'unauthorized' });

  await page.goto(`${url}/#/datasets/${OUT}`);
  await press('Delete');
  await dialog.getByRole('listitem').getByText('load writes it').waitFor();
  await field('Type out to confirm').fill('out');
  await press('Delete for good');
  await dialog.getByRole('alert').waitFor();
  expect(await bench.rows()).toHaveLength(1);
  await admin.deleteJob('load');
  await press('Delete for good');
  await page.getByText('No datasets yet').waitFor();
  expect(bench.files(`store/${OUT}`)).toEqual([]);
  expect(faults).toEqual([]);
});
