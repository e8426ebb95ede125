import { duckdb } from './data.mjs';

const TYPES = {
  order_id: 'BIGINT',
  quantity: 'DECIMAL(18,2)',
  price: 'DECIMAL(18,2)',
  vat: 'DECIMAL(18,2)',
  ordered_at: 'TIMESTAMP',
  gift: 'BOOLEAN',
  ship_by: 'DATE',
  lines: 'STRUCT(sku VARCHAR, count BIGINT, price DECIMAL(18,2))[]',
};

/**
 * The number of rows in some files, and a hash of their values that does not depend on their order or their types.
 * Parquet that holds numbers or times as text is refused, because part of the work was left undone.
 */
export async function fingerprint(glob) {
  const isCsv = glob.endsWith('.csv');
  const from = isCsv
    ? `read_csv('${glob}', all_varchar = true, header = true, union_by_name = true)`
    : `read_parquet('${glob}')`;
  const columns = await duckdb(`SELECT column_name, column_type FROM (DESCRIBE FROM ${from}) ORDER BY 1`);
  const untyped = columns.filter(([name, type]) => !isCsv && TYPES[name] && type === 'VARCHAR');
  if (untyped.length > 0) throw new Error(`These columns came out as text: ${untyped.map(([name]) => name)}`);
  const values = columns.map(([name]) => `"${name}"::${TYPES[name] ?? 'VARCHAR'}`);
  return (await duckdb(`SELECT count(*), sum(hash(${values})) FROM ${from}`))[0].join(' ');
}

export const bytesOf = async (glob) => Number((await duckdb(`SELECT sum(size) FROM read_blob('${glob}')`))[0][0]);
