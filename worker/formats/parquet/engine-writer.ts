import type { Output } from '../../../jobs/definition/job.ts';
import { literal } from '../../engine/sql.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench, Write } from '../../tasks/workbench.ts';
import { renameColumns } from './local-files.ts';

/** A new footer would not carry bloom filters. A column with many values gives up on its dictionary early, which is faster. */
export const parquetOptions = ({ compression = 'snappy' }: Output): string =>
  `FORMAT parquet, COMPRESSION ${compression}, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 4096, USE_TMP_FILE false, PRESERVE_ORDER true`;

export const PLAIN_OPTIONS =
  'FORMAT parquet, COMPRESSION uncompressed, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 0, USE_TMP_FILE false, PRESERVE_ORDER true';

export function parquetWriter(bench: Workbench, { columns, output, plain }: PartSink, path: string): Write {
  const options = plain ? PLAIN_OPTIONS : parquetOptions(output);
  return async (select) => {
    await bench.engine.rows(`COPY (${select}) TO ${literal(path)} (${options})`);
    return renameColumns(path, columns);
  };
}
