import { expect, test } from 'vitest';
import { importJobs } from '../../scheduler/import-jobs.ts';
import { setPaused } from '../../scheduler/jobs.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { OUT } from '../support/in-process.ts';
import { openOffice } from '../support/office.ts';

const [[, embedded]] = BACK_ENDS;
const open = () => openOffice(embedded, '2026-03-14T10:30:00Z', { 'in/a.csv': 'n\n1\n' });
const once = { name: 'other', sources: ['in'] };
const hourly = { ...once, schedule: { cron: '0 * * * *' } };
const replacer = { ...hourly, name: 'replacer', target: { mode: 'replace' } };
const appender = { ...hourly, target: { mode: 'append' } };
const refusal = { code: 'refused', message: expect.stringMatching(/would wipe what/) };

test.for([
  ['a recurring append', appender],
  ['a recurring replace', { ...hourly, target: { mode: 'replace' } }],
  ['a recurring job with no mode', hourly],
  ['a one-time append', { ...once, target: { mode: 'append' } }],
  ['the bad rows of a recurring job', { ...hourly, errorsInto: OUT, target: { dataset: 'else' } }],
  ['the bad rows of a one-time job', { ...once, errorsInto: OUT, target: { dataset: 'else' } }],
])('a recurring replace does not share its target with %s, whichever comes first', async ([, other]) => {
  for (const [first, second] of [
    [replacer, other],
    [other, replacer],
  ]) {
    const office = await open();
    await office.submit(first);
    if (first.schedule) await setPaused(office.services, first.name, true);
    const recorded = async () => [await office.services.ledger.list('job'), await office.runs()];
    const before = await recorded();
    await expect(office.submit(second)).rejects.toMatchObject(refusal);
    expect(await recorded()).toEqual(before);
  }
});

test('rows that were appended earlier count, until a one-time replace has discarded them', async () => {
  const office = await open();
  await office.submit({ ...once, target: { mode: 'append' } });
  await office.work();
  await expect(office.submit(replacer)).rejects.toMatchObject(refusal);
  await office.submit({ ...once, name: 'replacer', target: { mode: 'replace' } });
  await office.work();
  expect((await office.submit(replacer)).job.name).toBe('replacer');
});

test('a job may be submitted again or changed, and appending jobs may share a target', async () => {
  const office = await open();
  await office.submit(replacer);
  expect((await office.submit(replacer)).changes).toEqual([]);
  await office.submit({ ...replacer, target: { mode: 'append' } });
  await office.submit(appender);
  await expect(office.submit(replacer)).rejects.toMatchObject(refusal);
});

test('an import is refused whole if its jobs clash with each other or with a saved one', async () => {
  const savedAs = async (job) => {
    const { submit, services } = await open();
    await submit(job);
    return services.ledger.get('job', job.name);
  };
  const [replacing, appending] = [await savedAs(replacer), await savedAs(appender)];
  const { services } = await open();
  const load = (...jobs) => importJobs(services, { format: 1, jobs });
  await expect(load(appending, replacing)).rejects.toMatchObject(refusal);
  expect(await services.ledger.list('job')).toEqual([]);
  expect([await load(replacing), await load(replacing)]).toEqual([['replacer'], ['replacer']]);
  await expect(load(appending)).rejects.toMatchObject(refusal);
});
