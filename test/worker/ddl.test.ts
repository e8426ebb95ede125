import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { ddlOf } from '../../worker/ddl/ddl.ts';
import { Bench, OUT, sql } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const ODD_NAME = 'it\'s "x"); DROP TABLE t --';
const FILES = {
  'a.csv': `id,"${ODD_NAME.replaceAll('"', '""')}",amount,day,at,region
1,"a,b;""c""\nd\\",1.50,2026-01-31,2026-01-31T10:00:00.123456Z,it's a/b
2,"",,,,
3,,-2.25,2026-02-01,2026-02-01T00:00:00Z,NULL
`,
};
const ROWS = [
  ['1', 'a,b;"c"\nd\\', '1.50', '2026-01-31', '2026-01-31 10:00:00.123456+00', "it's a/b"],
  ['2', '', null, null, null, null],
  ['3', null, '-2.25', '2026-02-01', '2026-02-01 00:00:00+00', 'NULL'],
];
const SOURCE = { path: 'a.csv', types: { region: 'text' }, csv: { nulls: [] } };

test.each([
  { compression: 'zstd' },
  { format: 'csv' },
  { format: 'csv', compression: 'gzip', csv: { delimiter: ';', decimal: ',', dateFormat: '%d %b %Y', bom: true } },
  { partitionBy: ['region'] },
  { format: 'csv', compression: 'gzip', partitionBy: ['day', 'region'] },
])("DuckDB's statement gives every value and type of %j", async (target) => {
  const bench = new Bench(FILES);
  bench.settings.store = bench.path("o'dd [*] store");
  bench.env.UNIONYARD_STORE = bench.settings.store;
  await bench.publish({ sources: [SOURCE], target });
  const { stdout, stderr } = await bench.cli('datasets', 'ddl', OUT, '--for', 'duckdb');
  expect(stderr).toBe('');
  await sql(stdout);
  const select = `SELECT id, "${ODD_NAME.replaceAll('"', '""')}", amount, day, "at", region FROM out ORDER BY id`;
  expect(await sql(`SELECT COLUMNS(*)::VARCHAR FROM (${select})`)).toEqual(ROWS);
  expect((await sql(`DESCRIBE ${select}`)).map(([, type]) => type).join()).toBe(
    'BIGINT,VARCHAR,DECIMAL(18,2),DATE,TIMESTAMP WITH TIME ZONE,VARCHAR',
  );
});

/** Each engine's statements for a dataset on S3, with the store's own name taken out. */
async function statementsOf(bench: Bench): Promise<Record<string, { script: string; notices: string[] }>> {
  const entries = ['athena', 'trino', 'spark', 'duckdb'].map(async (engine) => {
    const { statements, notices } = await ddlOf(bench.catalog, OUT, engine);
    const script = statements.join('; ').replaceAll(bench.store.slice('s3://'.length), 'lake');
    return [engine, { script: script.replace(/\s+/g, ' '), notices }];
  });
  return Object.fromEntries(await Promise.all(entries));
}

test('each engine gets its own types, and is said to lack the others', async () => {
  const bench = new Bench({}, { onS3: true });
  const select = `SELECT 1::UTINYINT AS "a\`b""c", [{x: 1.5::FLOAT}] AS deep, uuid() AS uid, 1::UBIGINT AS big, TIMESTAMP '2026-01-01' AS t, 'eu' AS region`;
  await bench.parquet('a.parquet', select);
  await bench.publish({ sources: ['a.parquet'], target: { partitionBy: ['region'] } });
  const { athena, trino, spark } = await statementsOf(bench);
  expect(athena.script).toBe(
    "CREATE EXTERNAL TABLE `out` ( `deep` array<struct<`x`:float>>, `t` timestamp ) PARTITIONED BY ( `region` string ) STORED AS PARQUET LOCATION 's3://lake/w/c/out/'; MSCK REPAIR TABLE `out`",
  );
  expect(athena.notices.join()).toMatch(
    /cannot take the name.*lacks the type uuid.*lacks the type uint64.*millisecond/,
  );
  expect(trino.script).toBe(
    `CREATE TABLE "out" ( "a\`b""c" smallint, "deep" array(row("x" real)), "t" timestamp(6), "region" varchar ) WITH ( external_location = 's3://lake/w/c/out', format = 'PARQUET', partitioned_by = ARRAY['region'] ); CALL system.sync_partition_metadata(schema_name => CURRENT_SCHEMA, table_name => 'out', mode => 'FULL', case_sensitive => false)`,
  );
  expect(spark.script).toBe(
    "CREATE TABLE `out` ( `a``b\"c` smallint, `deep` array<struct<`x`:float>>, `big` decimal(20,0), `t` timestamp_ntz, `region` string ) USING PARQUET PARTITIONED BY (`region`) LOCATION 's3a://lake/w/c/out'; MSCK REPAIR TABLE `out` SYNC PARTITIONS",
  );
  expect(spark.notices).toEqual([expect.stringContaining('Spark lacks the type uuid, so "uid" is left out')]);
});

test('CSV keeps every column in its place, with its delimiter and header', async () => {
  const bench = new Bench({ 'a.csv': 'id,ID,v\n1,2,3\n' }, { onS3: true });
  await bench.publish({ sources: ['a.csv'], target: { format: 'csv', csv: { delimiter: 'tab' } } });
  const { athena, trino, spark } = await statementsOf(bench);
  expect(athena.script).toMatch(
    /`column_2` string, `v` string .*'separatorChar' = '\\t'.*'skip.header.line.count' = '1'/,
  );
  expect(trino.script).toMatch(/"column_2" varchar, "v" varchar .*csv_separator = ' '.*skip_header_line_count = 1/);
  expect(trino.notices.join()).toContain('"v" (integer) from this CSV only as text');
  expect(spark.script).toMatch(/`column_2` bigint, `v` bigint .*header 'true', sep '\\t'/);
});

test('a Delta table is only registered, since its log has the schema', async () => {
  const bench = new Bench({ 'a.csv': 'id\n1\n' }, { onS3: true });
  await bench.publish({ sources: ['a.csv'], target: { format: 'delta' } });
  expect(Object.values(await statementsOf(bench)).map(({ script }) => script)).toEqual([
    "CREATE EXTERNAL TABLE `out` LOCATION 's3://lake/w/c/out/' TBLPROPERTIES ('table_type' = 'DELTA')",
    "CALL system.register_table(schema_name => CURRENT_SCHEMA, table_name => 'out', table_location => 's3://lake/w/c/out')",
    "CREATE TABLE `out` USING DELTA LOCATION 's3a://lake/w/c/out'",
    `CREATE OR REPLACE VIEW "out" AS SELECT * FROM delta_scan('s3://lake/w/c/out')`,
  ]);
});

test('the API gives the same, and says where there can be no table', async () => {
  const bench = new Bench(
    { 'a.csv': 'id\n1\n', 'store/w/c/plain/a.csv': 'id\n1\n' },
    { env: { UNIONYARD_TOKEN: TOKEN } },
  );
  await bench.publish({ sources: ['a.csv'] });
  const client = new Client({ url: (await bench.start('serve')).url, token: TOKEN });
  expect(await client.ddl(OUT, 'spark')).toEqual(await bench.json('datasets', 'ddl', OUT, '--for', 'spark'));
  await expect(client.ddl(OUT, 'athena')).rejects.toThrow('Athena reads only from S3');
  await expect(client.ddl('w/c/plain', 'spark')).rejects.toThrow('is a plain dataset');
  await expect(client.ddl('w/c/none', 'spark')).rejects.toThrow('There is no dataset');
});
