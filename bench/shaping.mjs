import { dataset, kindOf } from './data.mjs';
import { besideStatement, jobOf } from './files.mjs';

const INPUTS = [
  { title: 'Parquet, 12 million rows', kind: 'parquet', files: 24, rows: 12e6 },
  { title: 'CSV to Parquet, 6 million rows', kind: 'csv', files: 12, rows: 6e6 },
];

/** `selected` is what a user would write after `SELECT *` to get the same columns as `add`. */
async function timeAdd(bench, title, add, selected) {
  for (const input of INPUTS) {
    const folder = await dataset(bench, input.kind, input.files, input.rows);
    const { extension } = kindOf(input.kind);
    await besideStatement(
      bench,
      `${title}, ${input.title}`,
      { ...jobOf(folder, 'parquet'), add },
      `SELECT *, ${selected} FROM read_${extension}('${folder}/*/*.${extension}', union_by_name = true)`,
    );
  }
}

export const addConstants = (bench) =>
  timeAdd(
    bench,
    'add of three constants',
    { vendor: "'acme'", batch: 7, loaded: "date '2026-03-14'" },
    "'acme' AS vendor, 7 AS batch, DATE '2026-03-14' AS loaded",
  );

export const addComputed = (bench) =>
  timeAdd(
    bench,
    'add of three computed columns',
    { hundreds: 'quantity / 100', month: "date_trunc('month', ordered_at)", code: "replace(sku, 'SKU-', '')" },
    "quantity * 0.01 AS hundreds, date_trunc('month', ordered_at)::TIMESTAMP AS month, replace(sku, 'SKU-', '') AS code",
  );
