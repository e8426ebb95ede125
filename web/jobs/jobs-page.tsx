import { useQuery } from '@tanstack/react-query';
import type { JobView } from '../../jobs/records/job-record.ts';
import { Badge, Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { timeInWords, withLocalTimes } from '../controls/wording.ts';
import { href, jobHref } from '../shell/route.ts';
import { jobList } from './job-queries.ts';
import { JobState } from './job-state.tsx';

function NextRun({ paused, heldBy: [hold], nextRuns: [next] }: JobView) {
  if (paused) return <Badge status="paused" />;
  return hold ? <span className="wrapped wide">{withLocalTimes(hold.reason)}</span> : timeInWords(next);
}

export function JobsPage() {
  return (
    <Page title="Recurring jobs" about="Unions that run on a schedule, after other jobs, or when their sources change.">
      <Loaded query={useQuery(jobList)}>
        {(jobs) => (
          <div className="card">
            {jobs.length === 0 ? (
              <Empty title="No recurring jobs yet">
                <a href={href(['union'])}>Configure a union</a> and save it as recurring.
              </Empty>
            ) : (
              <Table
                rows={jobs}
                columns={{
                  job: ({ name }) => (
                    <a className="clipped name" href={jobHref(name)} title={name}>
                      {name}
                    </a>
                  ),
                  state: (job) => <JobState job={job} />,
                  target: ({ dataset }) => (
                    <span className="clipped name" title={dataset}>
                      {dataset}
                    </span>
                  ),
                  schedule: (job) => <span className="wrapped wide">{job.schedule}</span>,
                  'next run': (job) => <NextRun {...job} />,
                }}
              />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
