import { expect, test } from 'vitest';
import { cellsOf, scheduledWindows } from '../../web/jobs/windows.ts';
import { overwriteBy } from '../../web/runs/overwrite.ts';

const day = (number) => new Date(Date.UTC(2026, 0, number)).toISOString();
const days = (from, before) => ({ from: day(from), before: day(before) });
const runOn = (number, status) => ({ id: `${number}`, status, window: days(number, number + 1) });

function statuses(mode, { held = [], missing = [] }, runs) {
  const windowSchedule = { cron: '0 0 * * *', timezone: 'UTC' };
  const job = { windowed: true, windowSchedule, held, missing, definition: { target: { mode } } };
  return cellsOf(job, scheduledWindows(job), runs).map(({ status }) => status);
}

test('a job that replaces holds only one of its windows', () => {
  const runs = [runOn(3, 'skipped'), runOn(2, 'succeeded'), runOn(1, 'succeeded')];
  expect(statuses('replace', { held: [days(2, 3)] }, runs)).toEqual(['replaced', 'succeeded', 'skipped']);
});

test('the target decides about windows with a run, and about those without', () => {
  const runs = [runOn(4, 'succeeded'), runOn(2, 'cancelled')];
  expect(statuses('append', { held: [days(1, 3)], missing: [days(3, 5)] }, runs)).toEqual([
    'published',
    'published',
    'missing',
    'missing',
  ]);
});

test('of a long history the newest windows are shown', () => {
  const windowSchedule = { cron: '0,1 * * * *', timezone: 'UTC' };
  const windows = scheduledWindows({ windowSchedule, held: [], missing: [days(1, 3000)] });
  expect([windows.length, windows.at(-1).before]).toEqual([400, day(3000)]);
});

test.each([
  ['replace', null, [], false],
  ['replace', null, [null], true],
  ['append', days(1, 2), [null], false],
  ['append', days(1, 2), [null, 1], true],
  ['merge', null, [null], false],
  ['merge', days(1, 2), [null], true],
])('a retry in %s mode of the window %j, after versions that restored %j, asks: %s', (mode, window, restored, asks) => {
  const later = restored.map((restoredFrom, at) => ({ number: 9 - at, createdAt: day(9 - at), restoredFrom }));
  const versions = [...later, { number: 2, createdAt: day(1), restoredFrom: 1 }];
  expect(overwriteBy({ id: 'r', createdAt: day(2), window }, { mode }, versions) !== undefined).toBe(asks);
});
