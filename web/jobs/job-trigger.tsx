import { useQuery } from '@tanstack/react-query';
import { toTrigger } from '../../jobs/definition/trigger.ts';
import type { JobDetail, JobView } from '../../jobs/records/job-record.ts';
import { Section } from '../controls/layout.tsx';
import { Table } from '../controls/table.tsx';
import { timeInWords } from '../controls/wording.ts';
import { jobHref } from '../shell/route.ts';
import { jobList } from './job-queries.ts';
import { JobState } from './job-state.tsx';

const followedBy = ({ definition }: JobView): string[] => definition.schedule?.after ?? [];

/** What starts a job's runs, as labelled facts. */
export function triggerFacts({ definition, nextRuns, arrival }: JobDetail): Record<string, string | undefined> {
  const trigger = toTrigger(definition.schedule);
  switch (trigger?.kind) {
    case 'cron': {
      const { until, marker } = trigger.waitFor ?? {};
      const awaited = marker ? `Its files and ${marker}` : 'Its files';
      return { 'Next run': timeInWords(nextRuns[0]), 'Waits for': until && `${awaited}, up to ${until}` };
    }
    case 'arrival':
      return { 'Next run': arrival?.changing ? 'Once the change that it has seen is over' : 'When a source changes' };
    default:
      return { 'Next run': 'After the jobs that it follows' };
  }
}

/** The jobs just before and after this one in its chain, with their health. */
export function JobChain({ job }: { job: JobDetail }) {
  const all = useQuery(jobList).data ?? [];
  const before = all.filter(({ name }) => followedBy(job).includes(name));
  const after = all.filter((other) => followedBy(other).includes(job.name));
  if (before.length + after.length === 0) return null;
  return (
    <Section title="Chain">
      <Table
        rows={[...before, ...after]}
        columns={{
          'this job': (other) => (before.includes(other) ? 'follows' : 'is followed by'),
          job: ({ name }) => (
            <a className="wrapped" href={jobHref(name)}>
              {name}
            </a>
          ),
          state: (other) => <JobState job={other} />,
          'last run': ({ lastRun }) => timeInWords(lastRun?.finishedAt),
        }}
      />
    </Section>
  );
}
