import { type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import type { Footer } from './footer.ts';
import { parseFooter, TRAILER_BYTES, thriftIn } from './footer-parsing.ts';

const FIRST_READ = 64 * 1024;

export async function readFooter(store: Store, file: Pinned, label: string): Promise<Footer> {
  const { size } = file;
  const refuse = (code: string, why: string, cause?: unknown) =>
    new UnionyardError('bad_data', diagnostic(code, `${label} ${why}.`, { file: label }), { cause });
  const tail = (bytes: number) => readBytes(store, file, { start: Math.max(0, size - bytes), end: size });
  let bytes = await tail(FIRST_READ);
  const magic = bytes.subarray(-4).toString('latin1');
  if (magic === 'PARE')
    throw refuse('encrypted', 'is an encrypted Parquet file, which cannot be read. Write it without encryption');
  const length =
    bytes.length >= 12 && magic === 'PAR1'
      ? bytes.readUInt32LE(bytes.length - TRAILER_BYTES) + TRAILER_BYTES
      : Infinity;
  if (length > size - 4)
    throw refuse(
      'no_footer',
      'is cut off, or is not a Parquet file: it does not end with a Parquet footer. Copy or write it again',
    );
  if (length > LIMITS.footerBytes)
    throw new UnionyardError(
      'limit',
      diagnostic('footer_too_large', `${label} has a footer of more than 256 MiB, which is the limit.`, {
        file: label,
      }),
    );
  if (length > bytes.length) bytes = await tail(length);
  try {
    const raw = thriftIn(bytes.subarray(-length, -TRAILER_BYTES));
    if (raw.field_8)
      throw refuse('encrypted_columns', 'has encrypted columns, which cannot be read. Write it without encryption');
    return parseFooter(raw, size - length);
  } catch (error) {
    throw error instanceof UnionyardError
      ? error
      : refuse(
          'damaged_footer',
          `has a damaged Parquet footer (${(error as Error).message}). Copy or write it again`,
          error,
        );
  }
}
