import { expect, test } from 'vitest';
import { draftOf } from '../../web/union/draft.ts';
import { lossOf, suggestedName, withDefaults } from '../../web/union/save/job-to-save.ts';
import { cronOf, repeatOf } from '../../web/union/save/repeat.ts';
import { following, movedTo } from '../../web/union/save/target-settings.ts';
import { TARGET } from '../support/in-process.ts';

const appending = (source, more = {}) => draftOf({ sources: [source], target: { ...TARGET, mode: 'append' }, ...more });
const held = (target, jobs = ['j']) => ({ rows: 1, jobs, columns: ['id'], target });

test('one-time appends share a suggested name only if they select the same', () => {
  const sources = [{ dataset: 'w/c/a' }, { dataset: 'w/c/b' }, { dataset: 'w/c/a', where: 'id > 1' }];
  const names = [...sources, sources[0]].map((source) => suggestedName(appending(source), [], undefined));
  expect(new Set(names).size).toBe(3);
  expect(names[3]).toBe(names[0]);
});

test('a recurring append is offered no name that is saved or running, or whose rows the dataset holds', () => {
  const draft = appending({ dataset: 'w/c/a' }, { schedule: { onArrival: true } });
  const view = { writers: [], running: ['union-w-out-2'], held: held({}, ['union-w-out-3']) };
  expect(suggestedName(draft, ['union-w-out'], view)).toBe('union-w-out-4');
});

test('only a job that already replaces its own rows is not asked about them', () => {
  const draft = draftOf({ name: 'j', sources: [{ dataset: 'w/c/a' }], target: TARGET, schedule: { onArrival: true } });
  const asks = (view, change = {}) => lossOf(draft, { ...withDefaults(draft), ...change }, view) !== undefined;
  expect(asks(held({ mode: 'replace' }))).toBe(false);
  expect(asks(held({ mode: 'append' }))).toBe(true);
  expect(asks(held({ mode: 'replace' }, ['other']))).toBe(true);
  expect(asks(held({ mode: 'replace' }), { name: 'copy' })).toBe(true);
  expect(movedTo({ ...TARGET, mode: 'replace' }, { dataset: 'other' }).mode).toBeUndefined();
});

test('following a dataset takes how it is written, and never its leave to replace', () => {
  const settings = { target: { ...TARGET, format: 'delta', keepRemoved: '1d', partitionBy: ['id'] } };
  const csv = { format: 'csv', compression: 'gzip', csv: { delimiter: ';' } };
  expect(following(settings, held({ ...csv, mode: 'replace' })).target).toEqual({ ...TARGET, ...csv });
  expect(following(settings, held({ ...csv, mode: 'append' })).target).toEqual({ ...TARGET, ...csv, mode: 'append' });
});

test('a schedule is shown without cron only if the fields say exactly the same', () => {
  for (const cron of ['*/15 * * * *', '5 * * * *', '30 23 * * *', '0 6 * * 0,3', '0 0 28 * *', '0 0 L * *'])
    expect(cronOf(repeatOf(cron))).toBe(cron);
  expect(cronOf(repeatOf('0 6 * * 1-5'))).toBe('0 6 * * 1,2,3,4,5');
  for (const cron of [
    '0 * * * 1',
    '0 6 31 * *',
    '0 6 1 * 1',
    '0 6 * 2 *',
    '0 0 6 * * *',
    '60 1 * * *',
    '0 6 * * 7',
    '',
  ])
    expect(repeatOf(cron)).toBeUndefined();
});
