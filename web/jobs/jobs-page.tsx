import { useQuery } from '@tanstack/react-query';
import type { JobView } from '../../jobs/records/job-record.ts';
import { Badge, Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { BROWSER_ZONE, timeInWords } from '../controls/wording.ts';
import { href, jobHref, runHref } from '../shell/route.ts';
import { jobList } from './job-queries.ts';

/** A run that has succeeded does not speak for a job that is overdue or lacks a window. */
function JobState({ job: { name, problems, lastRun } }: { job: JobView }) {
  const ofLastRun = lastRun ? runHref(lastRun.id) : jobHref(name);
  if (problems.length === 0)
    return (
      lastRun && (
        <a href={ofLastRun}>
          <Badge status={lastRun.status} />
        </a>
      )
    );
  return problems.map((problem) => (
    <a key={problem} href={problem === 'failed' ? ofLastRun : jobHref(name)}>
      <Badge status={problem} />
    </a>
  ));
}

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
                  state: (job) => <JobState job={job} />,
                }}
              />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
