// The values that both a schema and a flag offer. This file imports nothing, so the command declares its flags without loading zod.

export const OPERATIONS = [
  'union',
  'distinct',
  'intersect',
  'intersectAll',
  'except',
  'exceptAll',
  'latest',
  'diff',
] as const;
export const MATCHES = ['name', 'nameIgnoreCase', 'position'] as const;
export const KEEPS = ['all', 'common'] as const;

export const DIALECTS = ['spl', 'kql', 'streamsql'] as const;

export const COMPRESSIONS = ['snappy', 'zstd', 'gzip'] as const;

export const STATUSES = ['waiting', 'queued', 'running', 'succeeded', 'failed', 'cancelled', 'skipped'] as const;

/** Each role may do all that those before it may. */
export const ROLES = ['viewer', 'editor', 'admin'] as const;

export const DDL_ENGINES = ['athena', 'trino', 'spark', 'duckdb'] as const;
