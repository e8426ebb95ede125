import fc from 'fast-check';
import { expect, test } from 'vitest';
import { restore } from '../../infra/catalog/restore.ts';
import { Bench, OUT, sorted, sql } from '../support/in-process.ts';

type Row = { id: number; shop: string | null; size: number | null; note: string };

const SHOPS = ['a', 'A', '', null, 'x/../y', '50%=½', 'null', ' é '];
const COLUMNS = ['id', 'shop', 'size', 'note'];

const row = fc.record({
  id: fc.integer({ min: 1, max: 9 }),
  shop: fc.constantFrom(...SHOPS),
  size: fc.constantFrom(-1, 2, 10, null),
});
const rows = fc.array(row, { minLength: 1, maxLength: 6 });
const inOneFolder = rows.map((all) => all.map((each) => ({ ...all[0], id: each.id })));
const delivery = fc.record({
  name: fc.integer({ min: 0, max: 3 }),
  rows: fc.oneof(rows, inOneFolder),
  asCsv: fc.boolean(),
});
const step = fc.record({
  deliveries: fc.uniqueArray(delivery, { selector: ({ name }) => name, minLength: 1, maxLength: 3 }),
  // Mostly it stays as it was.
  partitionBy: fc.option(fc.constantFrom([], ['shop'], ['size'], ['size', 'shop']), { freq: 2 }),
});
const story = fc.record({
  format: fc.constantFrom('parquet', 'csv'),
  taskSize: fc.constantFrom('1', '4KB', '16MB'),
  steps: fc.array(step, { minLength: 2, maxLength: 4 }),
});

const cellsOf = (each: Row) => COLUMNS.map((name) => (each[name] === null ? null : String(each[name])));

async function deliver(bench, name: number, all: Row[], asCsv: boolean) {
  const values = all.map((each) => `(${cellsOf(each).map((cell) => (cell === null ? 'NULL' : `'${cell}'`))})`);
  const select = `SELECT id::BIGINT AS id, shop::VARCHAR AS shop, size::BIGINT AS size, note FROM (VALUES ${values}) t(${COLUMNS})`;
  // The content says what a file is, so a delivery may change its format under one name.
  const path = `drop/part-${name}`;
  bench.write({ [path]: '' });
  await sql(`COPY (${select}) TO '${bench.path(path)}' (FORMAT ${asCsv ? 'csv' : 'parquet'})`);
}

/** The rows as DuckDB finds them in the folder. */
function rowsInFolder(bench, format: string, depth: number) {
  const glob = `${bench.catalog.layout.dataset(OUT)}/${'*/'.repeat(depth)}*.${format}`;
  const options =
    format === 'csv' ? `, header = true, delim = ',', quote = '"', all_varchar = true, allow_quoted_nulls = false` : '';
  const cells = COLUMNS.map((name) => `${name}::VARCHAR`);
  return sql(`SELECT ${cells} FROM read_${format}('${glob}', hive_types_autocast = false${options})`);
}

test.each(['replace', 'append', 'merge'])(
  '%s into partitions holds what a model holds',
  { timeout: 240_000 },
  async (mode) => {
    const check = async ({ format, taskSize, steps }) => {
      const bench = new Bench({}, { env: { UNIONYARD_PARTITION_SIZE: taskSize } });
      const files = new Map<number, Row[]>();
      const byKey = new Map<number, Row>();
      const history: string[][] = [];
      let partitionBy = ['shop'];
      let serial = 0;
      for (const next of steps) {
        partitionBy = next.partitionBy ?? partitionBy;
        for (const { name, rows, asCsv } of next.deliveries.toSorted((a, b) => a.name - b.name)) {
          const noted = rows.map((each) => ({ ...each, note: `n${String(serial++).padStart(3, '0')}` }));
          await deliver(bench, name, noted, asCsv);
          files.set(name, noted);
          for (const each of noted) byKey.set(each.id, each);
        }
        await bench.publish({
          name: 'feed',
          sources: [{ path: 'drop', stableFor: '0s' }],
          types: { id: 'integer', shop: 'text', size: 'integer' },
          parallelism: 3,
          checks: { notNull: ['id'], rules: { sized: 'size <> 0' } },
          ...(mode === 'merge' && { key: ['id'] }),
          target: { mode, format, partitionBy, ...(mode === 'append' && { changedFiles: 'replace' }) },
        });

        const inFileOrder = [...files].sort(([a], [b]) => a - b).flatMap(([, own]) => own);
        const inDeliveryOrder = (mode === 'merge' ? [...byKey.values()] : inFileOrder).toSorted((a, b) =>
          a.note.localeCompare(b.note),
        );
        const expected = (mode === 'replace' ? inFileOrder : inDeliveryOrder).map(cellsOf);
        const held = await bench.rows();
        expect(sorted(held)).toEqual(sorted(expected));
        expect(sorted(await rowsInFolder(bench, format, partitionBy.length))).toEqual(sorted(expected));
        // Rows with the same values have shared a folder all along, so they are still in their order.
        const folderOf = ([, shop, size]) => JSON.stringify([shop, size]);
        const byFolder = (all) => all.toSorted((a, b) => folderOf(a).localeCompare(folderOf(b)));
        expect(byFolder(held)).toEqual(byFolder(expected));
        history.push(sorted(expected));
      }

      const { number } = await bench.catalog.current(OUT);
      await restore(bench.catalog, OUT, number - 1, Date.now());
      expect(sorted(await bench.rows())).toEqual(history.at(-2));
    };
    await fc.assert(fc.asyncProperty(story, check), { seed: 16, numRuns: 4, endOnFailure: true });
  },
);
