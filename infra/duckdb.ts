import { createRequire } from 'node:module';
import type * as DuckDB from '@duckdb/node-api';

const require = createRequire(import.meta.url);

/** Loads the engine on first use. `import` would scan its many CommonJS files for their exports, which doubles the time. */
export const duckdb = (): typeof DuckDB => require('@duckdb/node-api');

/** Opens a database that never downloads or loads an extension. */
export function openDatabase(path: string, options: Record<string, string>): Promise<DuckDB.DuckDBInstance> {
  return duckdb().DuckDBInstance.create(path, {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    async_threads: '0',
    ...options,
  });
}
