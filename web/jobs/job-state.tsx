import type { JobView } from '../../jobs/records/job-record.ts';
import { Badge } from '../controls/layout.tsx';
import { jobHref, runHref } from '../shell/route.ts';

/** A run that has succeeded does not speak for a job that is overdue or lacks a window. */
export function JobState({ job: { name, problems, lastRun } }: { job: JobView }) {
  if (problems.length === 0 && !lastRun) return <span className="muted">No result yet</span>;
  const states = problems.length === 0 && lastRun ? [lastRun.status] : problems;
  return (
    <span className="badges">
      {states.map((state) => (
        <a key={state} href={state === lastRun?.status ? runHref(lastRun.id) : jobHref(name)}>
          <Badge status={state} />
        </a>
      ))}
    </span>
  );
}
