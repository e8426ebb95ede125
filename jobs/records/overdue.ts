import type { Definition } from '../definition/job-schema.ts';
import { iso, shifted } from '../time/time-range.ts';
import type { SavedJob } from './job-record.ts';
import type { JobState } from './job-state.ts';

/** For a job that is being saved with this definition. */
export const expectedSinceOf = (
  { expect }: Definition,
  current: SavedJob | undefined,
  now: number,
): string | undefined => expect && (current?.expectedSince ?? iso(now));

/** Null unless the job is overdue. One that has never added rows is given the whole time from when it got `expect`. */
export function overdueSince(saved: SavedJob, { lastNewRowsAt = '' }: JobState, now: number): string | null {
  const { definition, createdAt, expectedSince = createdAt } = saved;
  if (!definition.expect) return null;
  // The state outlives a job that is deleted, so it may be that of a namesake.
  const start = lastNewRowsAt >= createdAt ? lastNewRowsAt : expectedSince;
  const due = shifted(Date.parse(start), definition.expect.newRowsEvery, 1, definition.timezone);
  return now > due ? iso(due) : null;
}
