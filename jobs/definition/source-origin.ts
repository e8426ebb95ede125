import type { Source } from './source-schema.ts';

/** Only the keys that say which files a source has. */
export const originKeys = ({ dataset, version, files, path, table, optional }: Source): Source => ({
  dataset,
  version,
  files,
  path,
  table,
  optional,
});
