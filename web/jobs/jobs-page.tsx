import { useQuery } from '@tanstack/react-query';
import { Badge, Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { BROWSER_ZONE, timeInWords } from '../controls/wording.ts';
import { href, jobHref, runHref } from '../shell/route.ts';
import { jobList } from './job-queries.ts';

export function JobsPage() {
  return (
    <Page title="Recurring jobs" about={`Unions that run on a schedule. Next runs are in ${BROWSER_ZONE}.`}>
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
                  job: (job) => <a href={jobHref(job.name)}>{job.name}</a>,
                  target: (job) => job.dataset,
                  schedule: (job) => job.schedule,
                  'next run': (job) =>
                    job.paused ? <Badge status="paused" /> : (job.heldBy[0]?.reason ?? timeInWords(job.nextRuns[0])),
                  'last run': ({ lastRun }) =>
                    lastRun && (
                      <a href={runHref(lastRun.id)}>
                        <Badge status={lastRun.status} />
                      </a>
                    ),
                }}
              />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
