import { expect, test, vi } from 'vitest';
import { hashBucketSql } from '../../worker/engine/operation-sql.ts';
import './keys.property.test.ts';
import './operations.property.test.ts';

// The operations' own tests, with only two hashes for all rows. Those bits differ that choose a bucket.
vi.mock('../../worker/engine/key-hash.ts', async (importOriginal) => {
  const { keyHashSql } = await importOriginal();
  return { keyHashSql: (keys) => `(${keyHashSql(keys)} & 16777216::UBIGINT)` };
});

test('the hashes of these tests collide', () => {
  expect(hashBucketSql({ keys: 1 }, 2)).toContain('& 16777216');
});
