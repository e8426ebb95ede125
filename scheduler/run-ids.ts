import { createHash, randomBytes } from 'node:crypto';
import { iso } from '../jobs/time/time-range.ts';

const compact = (millis: number) =>
  iso(millis)
    .replace(/[-:]|\.\d+Z/g, '')
    .replace('T', '-');
const hashed = (text: string, length: number) => createHash('sha256').update(text).digest('hex').slice(0, length);

/** The same in every scheduler, so that a fire time gets one run however many see it. */
export const scheduledRunId = (job: string, fire: number): string => `${compact(fire)}-${hashed(job, 10)}`;

/** The same for the same cause. A job that is deleted and submitted again is another job. */
export const causedRunId = (
  kind: 'after' | 'arrival',
  job: { name: string; createdAt: string },
  cause: unknown,
): string => `${kind}-${hashed(JSON.stringify([job.name, job.createdAt, cause]), 20)}`;

/** The same for a request that is sent again. */
export const keyedRunId = (key: string): string => `key-${hashed(key, 22)}`;

export const freshRunId = (now: number): string => `${compact(now)}-${randomBytes(5).toString('hex')}`;
