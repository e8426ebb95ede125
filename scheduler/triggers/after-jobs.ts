import type { AfterCursor } from '../../jobs/records/trigger-records.ts';
import { faultOf, holdBy, type Input, lastSuccesses, type NextStep } from './inputs.ts';

/** For a job without windows: every input has succeeded since its last start, and one has something new. */
export function afterJobs(cursor: AfterCursor, inputs: Input[]): NextStep {
  const takenOf = (name: string) => cursor.taken.find(({ job }) => job === name);
  const hasSucceeded = ({ name, state }: Input) => state.lastSuccess && state.lastSuccess.run !== takenOf(name)?.run;
  const successes = lastSuccesses(inputs.filter(hasSucceeded));
  // The version also moves when `unionyard run` or a restore has changed the input's target.
  const isNews = successes.some(
    ({ job, version, publishedBy }) => version !== takenOf(job)?.version || publishedBy !== takenOf(job)?.publishedBy,
  );
  const heldBy = inputs.flatMap((input) => {
    const fault = faultOf(input);
    if (fault) return fault;
    if (!input.state.lastSuccessAt) return holdBy(input, 'has not succeeded yet');
    return isNews && !hasSucceeded(input) ? holdBy(input, 'has not succeeded since this job last started') : [];
  });
  if (!isNews || heldBy.length > 0) return { cursor: { ...cursor, heldBy } };
  const causes = successes.map(({ job, run }) => ({ job, run }));
  return { cursor, start: { causes, window: null, cursor: { ...cursor, taken: successes, heldBy: [] } } };
}
