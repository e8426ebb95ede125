import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Bench, OUT } from '../support/in-process.ts';

const BAD = 'w/c/bad';
const file = (values, delimiter = ';') =>
  `id${delimiter}v\n${values.map((value, at) => `${at}${delimiter}${value}\n`).join('')}`;
const values = async (bench) => (await bench.rows()).map(([, value]) => value);
const numbers = async (bench) => (await values(bench)).map((value) => value && Number(value));
const rejected = async (bench) => (await bench.rows(BAD)).map((row) => row[6]);
const typeOf = async (bench) => (await bench.types()).v;

describe.each(['parquet', 'csv'])('appending into %s', (format) => {
  const job = (more = {}, source = {}) => ({
    name: 'feed',
    sources: [{ path: 'drop', ...source }],
    target: { format, mode: 'append' },
    ...more,
  });
  /** A dataset of these values, whose file is gone. */
  async function published(first, definition = job()) {
    const bench = new Bench({ 'drop/1.csv': file(first) });
    await bench.publish(definition);
    rmSync(bench.path('drop/1.csv'));
    return bench;
  }

  test.each([
    ['a word', '1', '2', 'tbd', 'integer', /types/],
    ['a code', '1', '2', '007', 'integer', /types/],
    ['a date among numbers', '1', '2', '2024-01-01', 'integer', /types/],
    ['too many digits', '1', '2', '9'.repeat(45), 'integer', /types/],
    ['an open number', '1', '2', '2.500', 'integer', /decimal.*types/],
    ['an open date', '2024-01-31', '2024-02-01', '01/02/2024', 'date', /dateFormat.*types/],
    ['a zoned time among dates', '2024-01-31', '2024-02-01', '2024-02-01T08:00:00Z', 'date', /types/],
    ['a zoned time', '2024-01-31T08:00:00', '2024-02-01T08:00:00', '2024-02-01T08:00:00+02:00', 'timestamp', /types/],
    ['an unzoned time', '2024-01-31T08:00:00Z', '2024-02-01T08:00:00Z', '2024-02-01T08:00:00', 'timestamptz', /types/],
    ['a number among booleans', 'true', 'false', '1', 'boolean', /types/],
  ])('%s is a bad row', async (_, first, good, bad, type, advice) => {
    const bench = (await published([first])).write({ 'drop/2.csv': file([good, bad]) });
    const { message } = (await bench.run(job())).error;
    expect(message).toContain(`2.csv line 3, column v: "${bad}" does not fit ${type}`);
    expect(message).toMatch(advice);
    await bench.publish(job({ errorsInto: BAD }));
    expect([await typeOf(bench), await values(bench), await rejected(bench)]).toEqual([type, [first, good], [bad]]);
  });

  test('a word far into a file is set aside, while its neighbours widen the column', async () => {
    const bench = (await published([1])).write({ 'drop/2.csv': file([...Array(60_000).fill(2), 'tbd', '2,5']) });
    const { notices } = await bench.publish(job({ errorsInto: BAD }));
    expect([(await numbers(bench)).slice(-2), await rejected(bench)]).toEqual([[2, 2.5], ['tbd']]);
    expect(notices.join()).toMatch(/"tbd" in .*2.csv line 60002.*types/);
  });

  test('numbers below a long run of words are read', async () => {
    const bench = (await published([1])).write({ 'drop/2.csv': file([...Array(40).fill('tbd'), '2,5']) });
    await bench.publish(job({ errorsInto: BAD }));
    expect([await numbers(bench), (await rejected(bench)).length]).toEqual([[1, 2.5], 40]);
  });

  test('a filter still sees numbers', async () => {
    const filtering = job({ errorsInto: BAD }, { where: 'v > 1' });
    const bench = (await published([1, 2], filtering)).write({ 'drop/2.csv': file([0, 'tbd', 10]) });
    await bench.publish(filtering);
    expect([await values(bench), await rejected(bench)]).toEqual([['2', '10'], ['tbd']]);
  });

  test('of a Parquet file with another type, only the values that fit are taken', async () => {
    const bench = await published([1]);
    await bench.parquet('drop/2.parquet', "SELECT 1 AS id, unnest(['2', '007', 'tbd', NULL]) AS v");
    await bench.parquet('drop/3.parquet', "SELECT 1 AS id, DATE '2024-01-01' AS v");
    expect((await bench.run(job())).error.message).toMatch(/parquet row \d, column v: .* does not fit integer.*types/);
    await bench.publish(job({ errorsInto: BAD }));
    expect([await typeOf(bench), await values(bench), (await rejected(bench)).sort()]).toEqual([
      'integer',
      ['1', '2', null],
      ['007', '2024-01-01', 'tbd'],
    ]);
  });

  test.each([
    ['', 'tbd', 'text'],
    ['', '5', 'integer'],
    ['1', 'NA', 'integer'],
    ['2024-01-31', '2024-02-01 08:00:00', 'timestamp'],
  ])('"%s" and then "%s" give %s', async (first, next, type) => {
    const bench = await published([first]);
    await bench.write({ 'drop/2.csv': file([next]) }).publish(job());
    expect(await typeOf(bench)).toBe(type);
  });

  test('the decimal mark is remembered, across runs that do not show it', async () => {
    const bench = await published(['1,5']);
    await bench.write({ 'drop/2.csv': file([3]) }).publish(job());
    await bench.write({ 'drop/3.csv': file(['2.500', '2,500']) }).publish(job());
    expect(await numbers(bench)).toEqual([1.5, 3, 2500, 2.5]);
  });

  test('what is remembered is not lent to a file with another delimiter', async () => {
    const marks = await published(['1,5']);
    await marks.write({ 'drop/2.csv': file(['2.500'], ',') }).publish(job());
    expect(await numbers(marks)).toEqual([1.5, 2.5]);
    const days = (await published(['31/01/2024'])).write({ 'drop/2.csv': file(['01/02/2024'], ',') });
    expect((await days.run(job())).error.message).toMatch(/"01\/02\/2024" does not fit date.*dateFormat/);
  });

  test('nor to a file that shows otherwise, nor afterwards', async () => {
    const bench = await published(['1,5']);
    await bench.write({ 'drop/2.csv': 'id;v;w\n1;2.500;0.5\n' }).publish(job());
    expect(await numbers(bench)).toEqual([1.5, 2.5]);
    expect((await bench.write({ 'drop/3.csv': file(['3.500']) }).run(job())).error.message).toMatch(
      /"3.500".*decimal:/,
    );
  });

  test.each([
    ['1,5', ['2,5', '3.5', '4.500'], ['3.5', '4.500']],
    ['01/31/2024', ['02/13/2024', '14/02/2024', '01/02/2024'], ['14/02/2024', '01/02/2024']],
  ])('after %s, a column in two spellings has its open values set aside too', async (first, next, bad) => {
    const bench = await published([first]);
    await bench.write({ 'drop/2.csv': file(next) }).publish(job({ errorsInto: BAD }));
    expect(await rejected(bench)).toEqual(bad);
  });

  describe('a declared type converts the earlier rows', () => {
    const asText = job({ types: { v: 'text' } });

    test.each([
      [['1', '007', 'NA'], 'integer', {}, ['1', '7', null]],
      [['1', 'tbd'], 'integer', { nulls: ['tbd'] }, ['1', null]],
      [['2,50', '2.500'], 'decimal(9,2)', { decimal: ',' }, ['2.50', '2500.00']],
      [['01/02/2024', '2024-03-04'], 'date', { dateFormat: '%d/%m/%Y' }, ['2024-02-01', '2024-03-04']],
      [['01/02/2024', '01/31/2024'], 'date', {}, ['2024-01-02', '2024-01-31']],
      [['yes', 'no'], 'boolean', {}, ['true', 'false']],
    ])('%j to %s, without a new file', async (first, type, csv, expected) => {
      const bench = await published(first, asText);
      const declaring = job({}, { types: { v: type }, csv });
      const { notices } = await bench.publish(declaring);
      expect([await typeOf(bench), await values(bench)]).toEqual([type, expected]);
      expect(notices.join()).toMatch(/v changes from text to .*are converted/);
      expect((await bench.publish(declaring)).version).toBe(2);
    });

    test('to text and back, and to a narrower number', async () => {
      const bench = await published(['1,0', '2,0']);
      await bench.write({ 'drop/2.csv': file(['3,00']) }).publish(asText);
      expect([await typeOf(bench), await values(bench)]).toEqual(['text', ['1.0', '2.0', '3,00']]);
      await bench.publish(job({ types: { v: 'double' } }));
      await bench.write({ 'drop/3.csv': file([4]) }).publish(job({ types: { v: 'integer' } }));
      expect([await typeOf(bench), await values(bench)]).toEqual(['integer', ['1', '2', '3', '4']]);
    });

    test('but never takes a point that it wrote itself for thousands', async () => {
      const bench = await published(['1,250', '0,5']);
      await bench.publish(asText);
      const { error } = await bench.run(job({ types: { v: 'double' } }, { csv: { decimal: ',' } }));
      expect(error.message).toMatch(/"1.250" does not fit double/);
    });

    test.each([
      [['1', 'tbd'], 'integer', 'tbd'],
      [['1', '2,5'], 'integer', '2.5'],
      [['2.500'], 'double', '2.500'],
      [['01/02/2024'], 'date', '01/02/2024'],
    ])('and changes nothing when one of %j does not fit %s', async (first, type, misfit) => {
      const bench = await published(first);
      const { error } = await bench.run(job({ types: { v: type }, errorsInto: BAD }));
      expect(error.message).toContain(`"${misfit}" does not fit ${type}`);
      expect(error.message).toMatch(/earlier rows/);
      expect([(await bench.catalog.current(OUT)).number, await bench.catalog.current(BAD)]).toEqual([1, undefined]);
    });

    test('also when only one of two sources declares it', async () => {
      const bench = new Bench({ 'drop/1.csv': file([1]), 'other/1.csv': file([2]) });
      await bench.publish(job({ sources: ['drop', 'other'] }));
      bench.write({ 'drop/2.csv': file(['x']), 'other/2.csv': file(['tbd']) });
      await bench.publish(job({ sources: [{ path: 'drop', types: { v: 'text' } }, 'other'] }));
      expect(await values(bench)).toEqual(['1', '2', 'x', 'tbd']);
    });

    test('unless another source needs the wider type', async () => {
      const bench = new Bench({ 'drop/1.csv': file([1]), 'other/1.csv': file(['2,5']) });
      const both = job({ sources: [{ path: 'drop', types: { v: 'integer' } }, 'other'] });
      await bench.publish(both);
      await bench.write({ 'drop/2.csv': file([3]) }).publish(both);
      expect(await numbers(bench)).toEqual([1, 2.5, 3]);
    });
  });
});
