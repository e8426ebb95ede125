import type { Catalog } from '../../infra/catalog/catalog.ts';
import { extensionOf } from '../../infra/catalog/layout.ts';
import { nameOf } from '../../infra/store/location.ts';
import { partFormatOf } from '../../jobs/definition/job.ts';
import { type Diagnostic, messagesOf } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import type { Ddl, DdlEngine } from '../../jobs/records/reports.ts';
import type { Version } from '../../jobs/records/version.ts';
import { athena } from './athena.ts';
import { duckdb } from './duckdb.ts';
import { noTable } from './hive-columns.ts';
import { spark } from './spark.ts';
import type { Dialect, Table } from './table.ts';
import { trino } from './trino.ts';

const DIALECTS: Record<DdlEngine, Dialect> = { athena, trino, spark, duckdb };

/** The statements that make a published dataset a table of another engine. */
export async function ddlOf(catalog: Catalog, dataset: string, engine: DdlEngine): Promise<Ddl> {
  const version = await catalog.current(dataset);
  if (!version) {
    if ((await catalog.looseFiles(dataset)).length === 0) throw await catalog.missing(dataset);
    throw noTable(`${dataset} is a plain dataset, whose files need not be alike. Publish it with a job first.`);
  }
  const diagnostics: Diagnostic[] = [];
  const statements = DIALECTS[engine](tableOf(catalog.layout.dataset(dataset), version), diagnostics);
  return { statements, notices: messagesOf(diagnostics), diagnostics };
}

function tableOf(location: string, { output, columns }: Version): Table {
  const { partitionBy = [] } = output;
  return {
    name: nameOf(location),
    location,
    format: output.layout ?? partFormatOf(output),
    extension: extensionOf(output),
    csv: { ...output.csv, delimiter: output.csv?.delimiter ?? ',' },
    columns: columns.filter(({ name }) => !partitionBy.includes(name)),
    partitions: partitionBy.map((name) => must(columns.find((column) => column.name === name))),
  };
}
