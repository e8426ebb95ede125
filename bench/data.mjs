import { createReadStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

export async function duckdb(sql) {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
  });
  const connection = await instance.connect();
  const rows = (await connection.runAndReadAll(`SET TimeZone = 'UTC'; ${sql}`)).getRowsJson();
  connection.closeSync();
  instance.closeSync();
  return rows;
}

const draw = (seed, below) => `(hash(i, ${seed}) % ${below})::INT`;
const pick = (seed, words) => `[${words.map((word) => `'${word}'`)}][1 + ${draw(seed, words.length)}]`;

const COLUMNS = {
  order_id: '9007199254740993 + i',
  customer: `'C' || lpad(${draw(1, 500_000)}::VARCHAR, 6, '0')`,
  sku: `'SKU-' || upper(left(md5(${draw(2, 40_000)}::VARCHAR), 8))`,
  quantity: `1 + ${draw(3, 40)}::BIGINT`,
  price: `(${draw(4, 200_000)} * 0.01)::DECIMAL(18,2)`,
  ordered_at: `TIMESTAMP '2025-01-01' + to_seconds(${draw(5, 31_536_000)})`,
  status: pick(6, ['placed', 'paid', 'shipped', 'delivered', 'returned']),
  note: `CASE WHEN ${draw(7, 10)} > 1 THEN ${pick(8, ['leave at door', 'call first, ring twice', 'gift', 'fragile'])} || ' ' || left(md5(i::VARCHAR), 14) END`,
  country: pick(9, ['DE', 'FR', 'IT', 'ES', 'NL', 'PL']),
  vat: `(${draw(10, 2500)} * 0.01)::DECIMAL(18,2)`,
  state: pick(11, ['CA', 'NY', 'TX', 'WA', 'MA']),
  gift: `${draw(12, 9)} = 0`,
  ship_by: `DATE '2025-01-01' + ${draw(13, 400)}`,
};
const SHARED = Object.keys(COLUMNS).slice(0, 8);
const SOURCES = {
  eu: [...SHARED, 'country', 'vat'],
  us: ['state', ...SHARED, 'gift'],
  apac: [...SHARED.toReversed(), 'country', 'ship_by'],
};

/** One row in ten repeats the row before it, so that `distinct` has something to do. */
export const selectRows = (source, first, rows, columns = COLUMNS) =>
  `SELECT ${SOURCES[source].map((name) => `${columns[name]} AS ${name}`)} FROM (SELECT n, n - (n % 10 = 9)::INT AS i FROM range(${first}, ${first + rows}) t(n))`;

const selectOnly = (columns) => (_source, first, rows) =>
  `SELECT ${columns} FROM range(${first}, ${first + rows}) t(i)`;

const germanAmount = (amount) => `translate(format('{:,.2f}', ${amount}::DOUBLE), ',.', '.,')`;
const GERMAN_COLUMNS = {
  ...COLUMNS,
  price: germanAmount(COLUMNS.price),
  vat: germanAmount(COLUMNS.vat),
  status: pick(6, ['bestellt', 'geprüft', 'versandt', 'zugestellt', 'zurückgeschickt']),
};
const GERMAN_DIALECT = { delim: ';', dateformat: '%d.%m.%Y', timestampformat: '%d.%m.%Y %H:%M:%S' };
const AMERICAN_DIALECT = { dateformat: '%m/%d/%Y', timestampformat: '%m/%d/%Y %I:%M:%S %p' };
const spell = (dialect, joint) =>
  Object.entries(dialect)
    .map(([name, value]) => `${name}${joint}'${value}'`)
    .join(', ');
const GERMAN = {
  select: (source, first, rows) => selectRows(source, first, rows, GERMAN_COLUMNS),
  write: spell(GERMAN_DIALECT, ' '),
  read: `${spell(GERMAN_DIALECT, ' = ')}, decimal_separator = ',', thousands = '.', types = {price: 'DECIMAL(18,2)'}`,
};

/** The plain CSV files with one quantity that is no integer, some share of the way through the last file by name. */
const withLateValue = (share) => ({
  select(source, first, rows, isLast) {
    const late = first + Math.ceil(rows * share) - 1;
    const quantity = `CASE WHEN n = ${late} THEN '1.5' ELSE (${COLUMNS.quantity})::VARCHAR END`;
    return selectRows(source, first, rows, isLast ? { ...COLUMNS, quantity } : COLUMNS);
  },
});

/** Kinds of input. `write` has DuckDB's options for making the files, and `read` those that it needs as a peer. */
const KINDS = {
  csv: {},
  parquet: { extension: 'parquet' },
  unrepeated: {
    extension: 'parquet',
    select: (source, first, rows) => selectRows(source, first, rows, { ...COLUMNS, order_id: '9007199254740993 + n' }),
  },
  gzip: { extension: 'csv.gz' },
  german: GERMAN,
  american: {
    write: `force_quote *, ${spell(AMERICAN_DIALECT, ' ')}`,
    read: spell(AMERICAN_DIALECT, ' = '),
  },
  'windows-1252': { ...GERMAN, encoding: 'windows-1252', read: `${GERMAN.read}, encoding = 'latin-1'` },
  'late-last': withLateValue(1),
  'late-90': withLateValue(0.9),
  wide: { select: selectOnly(Array.from({ length: 2000 }, (_, at) => `${draw(at, 100_000)} AS c${at}`)) },
  'long-cells': {
    select: selectOnly(`i AS order_id, array_to_string([md5(i || '-' || k) FOR k IN range(31250)], '') AS note`),
  },
};

export const kindOf = (name) => ({
  extension: 'csv',
  select: (source, first, rows) => selectRows(source, first, rows),
  ...KINDS[name],
});

/** The data has only letters that Latin-1 and Windows-1252 spell alike. */
async function toLatin1(path) {
  await writeFile(`${path}.latin1`, createReadStream(path, 'utf8'), 'latin1');
  renameSync(`${path}.latin1`, path);
}

/** Has `fill` make a folder unless it is there. It works on a draft, so that half a folder is never taken for the whole. */
export async function madeOnce(folder, fill) {
  if (existsSync(folder)) return folder;
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  await fill(draft);
  renameSync(draft, folder);
  return folder;
}

/** The folder of a dataset of up to three sources. It is the same on every machine, and is made only once. */
export async function dataset({ work, scale }, kind, files, rows) {
  const perFile = Math.ceil((rows * scale) / files);
  const { extension, select, write, encoding } = kindOf(kind);
  return madeOnce(join(work, `${kind}-${files}-${perFile * files}`), async (draft) => {
    const planned = Array.from({ length: files }, (_, file) => {
      const source = Object.keys(SOURCES)[file % 3];
      return {
        source,
        first: file * perFile,
        path: join(draft, source, `${String(file).padStart(5, '0')}.${extension}`),
      };
    });
    const paths = planned.map(({ path }) => path).sort();
    const options = ['PRESERVE_ORDER true', write].filter(Boolean);
    const statements = planned.map(({ source, first, path }) => {
      mkdirSync(join(draft, source), { recursive: true });
      return `COPY (${select(source, first, perFile, path === paths.at(-1))}) TO '${path}' (${options})`;
    });
    await duckdb(statements.join(';'));
    if (encoding) await Promise.all(paths.map(toLatin1));
  });
}
