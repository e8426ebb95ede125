import { expect, test } from 'vitest';
import { boundOf, faultOf, rangeInWords, textOf } from '../../web/union/date-range.ts';
import {
  BLANK,
  definitionOf,
  withConnection,
  withDataset,
  withOrder,
  withoutConnection,
} from '../../web/union/draft.ts';
import { historyOf, redone, undone, withStep } from '../../web/union/history.ts';
import { withTime } from '../../web/union/time-column.ts';

const orderOf = (draft) =>
  definitionOf(draft)
    .sources.map(({ dataset }) => dataset.at(-1))
    .join('');
const three = ['w/c/a', 'w/c/b', 'w/c/c'].reduce((draft, name) => withDataset(draft, name), BLANK);

test('a source that is connected again has its old place, and a new one comes last', () => {
  const without = withoutConnection(withoutConnection(three, '0'), '1');
  expect(orderOf(withConnection(withConnection(without, '1'), '0'))).toBe('abc');
  const moved = withOrder(withoutConnection(three, '0'), three.cards[2], 0);
  expect(orderOf(withConnection(moved, '0'))).toBe('acb');
  expect(orderOf(withOrder(three, three.cards[0], 2))).toBe('bca');
  const loose = withDataset(withDataset(BLANK, 'w/c/a', { x: 0, y: 0 }), 'w/c/b');
  expect(orderOf(withConnection(loose, '0'))).toBe('ba');
});

test('one gesture is one step, a change of nothing is none, and a new step ends redo', () => {
  const typed = withStep(withStep(withStep(historyOf(''), 'a', 'field'), 'ab', 'field'), 'ab');
  expect(typed.past).toEqual(['']);
  expect(redone(undone(undone(typed))).present).toBe('ab');
  expect(withStep(redone(undone(typed)), 'abc', 'field').past).toEqual(['', 'ab']);
  expect(withStep(undone(typed), 'x').future).toEqual([]);
});

test.each([
  ['2027-01-01', { date: '2026-12-31', clock: '' }, 'up to and including 31 December 2026'],
  ['2028-03-01', { date: '2028-02-29', clock: '' }, 'up to and including 29 February 2028'],
  ['2026-12-31T00:00', { date: '2026-12-31', clock: '00:00' }, 'up to, but not including, 31 December 2026 at 00:00'],
])('the end %s is shown as what it means', (before, bound, words) => {
  expect(boundOf(before, 'before', 'UTC')).toEqual(bound);
  expect(textOf(bound, 'before')).toBe(before);
  expect(rangeInWords({ before }, 'UTC')).toBe(`Takes everything ${words}.`);
});

test("a job file's time is shown on the clocks of the job's zone", () => {
  expect(boundOf('2026-03-14T23:00:30Z', 'from', 'Asia/Tokyo')).toEqual({ date: '2026-03-15', clock: '08:00:30' });
  expect(boundOf('2026-03-14 08:00', 'from', 'Asia/Tokyo')).toEqual({ date: '2026-03-14', clock: '08:00' });
});

test.each([
  [{}, 'from'],
  [{ from: '2026-12-01', before: '?' }, 'before'],
  [{ from: 'T08:00' }, 'from'],
  [{ before: '2026-12-31T?' }, 'before'],
  [{ from: '0026-12-01' }, 'from'],
  [{ from: '2026-12-02', before: '2026-12-02' }, 'before'],
  [{ last: 'd' }, 'last'],
  [{ from: '2026-12-01', before: '2026-12-02' }, undefined],
])('the time filter %j is at fault in: %s', (time, at) => {
  expect(faultOf(time, 'UTC')?.at).toBe(at);
});

test('a column of text has a type only for as long as the time filter uses it', () => {
  const columns = ['day', 'note'].map((name) => ({ name, type: 'text' }));
  const card = { id: '0', connected: true, source: { dataset: 'w/c/a', types: { id: 'text' } } };
  const byDay = withTime(withTime(card, { column: 'note' }, columns), { column: 'day' }, columns);
  expect(byDay.source.types).toEqual({ id: 'text', day: 'date' });
  expect(withTime(byDay, undefined, columns).source).toEqual(card.source);
});
