import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bench, SMALL, sorted, TINY } from '../support/in-process.ts';

const VALUES = {
  shop: ['x', 'X', 'y,"z"'],
  id: ['1', '2', '3'],
  seen: ['9', '10', '-1', null],
  word: ['a', 'A', '', 'b\nc', null],
};
const NAMES = Object.keys(VALUES);
const SQL_TYPES = { shop: 'VARCHAR', id: 'INTEGER', seen: 'BIGINT', word: 'VARCHAR' };
const KEY = ['shop', 'id'];
const RUNS = { seed: 20_270_102, numRuns: 12, endOnFailure: true };

const rowOf = (values) => fc.tuple(...NAMES.map((name) => fc.constantFrom(...values[name])));
const keyOf = (row) => JSON.stringify(row.slice(0, KEY.length));
const formats = fc.constantFrom(['csv'], ['parquet'], ['csv', 'parquet']);
const parallelism = fc.integer({ min: 2, max: 5 });
const sizes = fc.constantFrom(TINY, SMALL);

async function write(bench, path, format, rows) {
  const cell = (value, quote) => (value === null ? null : quote + value.replaceAll(quote, quote + quote) + quote);
  if (format === 'csv') {
    const lines = [NAMES, ...rows.map((row) => row.map((value) => cell(value, '"')))];
    return bench.write({ [`${path}.csv`]: lines.map((line) => `${line.join(',')}\n`).join('') });
  }
  const select = (row) =>
    `SELECT ${NAMES.map((name, at) => `${cell(row[at] ?? null, "'")}::${SQL_TYPES[name]} AS ${name}`)}`;
  return bench.parquet(`${path}.parquet`, [`${select([])} WHERE false`, ...rows.map(select)].join(' UNION ALL '));
}

function latestOf(rows, { latestBy, ties }) {
  const rank = ([, , seen]) => (latestBy && seen !== null ? Number(seen) : -Infinity);
  const winners = new Map();
  for (const row of ties === 'last' ? rows : rows.toReversed()) {
    const held = winners.get(keyOf(row));
    if (!held || rank(row) >= rank(held)) winners.set(keyOf(row), row);
  }
  return [...winners.values()];
}

test('latest agrees with a plain model, and accounts for every row, for any parallelism', async () => {
  const file = fc.array(rowOf({ ...VALUES, id: [...VALUES.id, ...VALUES.id, null] }), { maxLength: 10 });
  const sources = fc.array(fc.array(file, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const options = fc.record({
    latestBy: fc.constantFrom('seen', undefined),
    ties: fc.constantFrom('last', 'last', 'first'),
  });
  const check = async (drawn, kinds, options, many, hasNulls, env) => {
    const bench = new Bench({}, { env });
    const isGood = ([, id]) => id !== null;
    // A source of nothing but bad rows is refused.
    const given = drawn.map((files) => [
      [['x', '1', '9', 'a']],
      ...files.map((rows) => rows.filter((row) => hasNulls || isGood(row))),
    ]);
    for (const [source, files] of given.entries()) {
      for (const [at, rows] of files.entries()) await write(bench, `s${source}/${at}`, kinds[at % kinds.length], rows);
    }
    const all = given.flat(2);
    const expected = latestOf(all.filter(isGood), options);
    const job = {
      sources: given.map((_, at) => `s${at}`),
      operation: 'latest',
      key: KEY,
      ...options,
      errorsInto: hasNulls ? 'w/c/bad' : undefined,
    };
    for (const each of [1, many]) {
      const { rows, removed, sources: receipts } = await bench.union({ ...job, parallelism: each, cores: 3 });
      expect(sorted(rows)).toEqual(sorted(expected));
      expect(removed).toBe(all.filter(isGood).length - expected.length);
      expect(receipts.map(({ rejected }) => rejected)).toEqual(
        given.map((files) => files.flat().filter((row) => !isGood(row)).length),
      );
    }
  };
  await fc.assert(fc.asyncProperty(sources, formats, options, parallelism, fc.boolean(), sizes, check), RUNS);
});

/** Applies a diff as its reader would, and checks on the way that it says the truth about what was there. */
function applied(before, changes) {
  const rows = new Map(before.map((row) => [keyOf(row), row]));
  for (const [change, shop, id, changed, seenBefore, seenAfter, wordBefore, wordAfter] of changes) {
    const key = keyOf([shop, id]);
    expect(rows.get(key)).toEqual(change === 'added' ? undefined : [shop, id, seenBefore, wordBefore]);
    const differing = [seenBefore !== seenAfter && 'seen', wordBefore !== wordAfter && 'word'].filter(Boolean);
    expect(changed).toBe(change === 'changed' ? differing.join(',') : null);
    expect(changed).not.toBe('');
    if (change === 'removed') rows.delete(key);
    else rows.set(key, [shop, id, seenAfter, wordAfter]);
  }
  return [...rows.values()];
}

test('applying a diff to before gives after, for any parallelism', async () => {
  const snapshot = fc.uniqueArray(rowOf(VALUES), { selector: keyOf, maxLength: 9, size: 'max' });
  const check = async (before, news, untouched, kinds, many, env) => {
    const bench = new Bench({}, { env });
    const after = [...new Map([...news, ...before.slice(0, untouched)].map((row) => [keyOf(row), row])).values()];
    for (const [name, rows] of Object.entries({ before, after })) {
      await write(bench, `${name}/0`, kinds[0], rows.slice(0, 4));
      await write(bench, `${name}/1`, kinds.at(-1), rows.slice(4));
    }
    for (const each of [1, many]) {
      const job = { sources: ['before', 'after'], operation: 'diff', key: KEY, parallelism: each, cores: 3 };
      const { columns, rows } = await bench.union(job);
      expect(columns).toEqual(['change', ...KEY, 'changed', 'seen_before', 'seen_after', 'word_before', 'word_after']);
      expect(sorted(applied(before, rows))).toEqual(sorted(after));
    }
  };
  await fc.assert(fc.asyncProperty(snapshot, snapshot, fc.nat(3), formats, parallelism, sizes, check), RUNS);
});
