import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { duckdb, madeOnce, selectRows } from './data.mjs';
import { besideStatement, jobOf } from './files.mjs';

const SOURCES = ['eu', 'us', 'apac'];
const FILES = 12;
const ROWS = 3e6;

const NESTED = `order_id, ordered_at, quantity, price, {'id': customer, 'contact': {'note': note, 'status': status}} AS buyer,
  [{'sku': sku, 'count': n, 'price': price} FOR n IN range(quantity % 4)] AS lines`;

async function linesOf({ work, scale }, name, columns) {
  const perFile = Math.ceil((ROWS * scale) / FILES);
  return madeOnce(join(work, `${name}-${FILES}-${perFile * FILES}`), async (draft) => {
    const statements = Array.from({ length: FILES }, (_, file) => {
      const source = SOURCES[file % SOURCES.length];
      mkdirSync(join(draft, source), { recursive: true });
      const rows = selectRows(source, file * perFile, perFile);
      return `COPY (SELECT ${columns} FROM (${rows})) TO '${join(draft, source, `${file}.jsonl`)}' (FORMAT json)`;
    });
    await duckdb(statements.join(';'));
  });
}

const besideReadJson = (name, title, columns) => async (bench) => {
  const folder = await linesOf(bench, name, columns);
  await besideStatement(
    bench,
    `${title} to Parquet, 3 million rows`,
    jobOf(folder, 'parquet'),
    `FROM read_json('${folder}/*/*.jsonl', union_by_name = true)`,
  );
};

export const jsonLines = besideReadJson('jsonl', 'JSON Lines', '*');
export const nestedJsonLines = besideReadJson('jsonl-nested', 'JSON Lines with objects and lists', NESTED);
