import { perFile } from '../../engine/scan-sql.ts';
import { columnsUpTo, listOf } from '../../engine/sql.ts';
import type { ParquetFormat } from '../inspection.ts';
import { decodeSql } from './decode-sql.ts';

/** Some row groups of a Parquet file, as a local file. */
export interface LocalGroups {
  path: string;
  format: ParquetFormat;
  /** How many rows lie before them in the whole file. */
  firstRow: number;
}

/** The columns as they are stored, as f0, f1, … */
export function storedTable(paths: string[], width: number, int96: ParquetFormat['int96']): string {
  const options = `hive_partitioning = false, can_have_nan = true${int96 === 'ns' ? ", int96_as = 'timestamp_ns'" : ''}`;
  return `read_parquet(${listOf(paths)}, ${options}) AS t(${columnsUpTo(width, 'f').join(', ')})`;
}

/** The columns as they are meant. The files are alike, except in where their range index starts. */
export function parquetScan(files: LocalGroups[], width: number, numbered = false): string {
  const { int96, decoded, index } = files[0]?.format ?? {};
  const stored = index ? width - 1 : width;
  const paths = files.map(({ path }) => path);
  const list = columnsUpTo(stored, 'f').map((name, at) =>
    decoded?.[at] ? `${decodeSql(name, decoded[at])} AS ${name}` : name,
  );
  list.push(`${paths.length > 1 ? 'file_index::BIGINT' : '0'} AS _file`);
  if (numbered) list.push('file_row_number AS _number');
  if (index) {
    const starts = files.map(({ format, firstRow }) => String((format.index?.start ?? 0) + index.step * firstRow));
    list.push(`${perFile(starts)} + ${index.step} * file_row_number AS f${stored}`);
  }
  return `SELECT ${list.join(', ')} FROM ${storedTable(paths, stored, int96)}`;
}
