import { createHash } from 'node:crypto';

/** A short name for a value, as version files record it. */
export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);
