import { byText } from '../../jobs/collections.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import type { RunSummary } from '../../jobs/records/run-record.ts';
import { durationInWords } from '../../jobs/wording.ts';
import { Section } from '../controls/layout.tsx';
import { Empty } from '../controls/states.tsx';
import { amountInWords, millisBetween } from '../controls/wording.ts';
import { RunTable } from '../runs/run-table.tsx';
import { href } from '../shell/route.ts';
import { HistoryPlot } from './history-plot.tsx';
import { WindowGrid } from './window-grid.tsx';

const PLOTTED_RUNS = 90;
const LISTED_RUNS = 10;

function Plots({ runs }: { runs: RunSummary[] }) {
  const ended = runs.filter((run) => run.startedAt && run.finishedAt).slice(0, PLOTTED_RUNS);
  ended.sort((a, b) => byText(a.scheduledAt, b.scheduledAt) || byText(a.createdAt, b.createdAt));
  if (ended.length === 0) return null;
  return (
    <div className="halves">
      <Section title="Duration">
        <HistoryPlot
          runs={ended}
          valueOf={(run) => millisBetween(run.startedAt ?? '', run.finishedAt)}
          inWords={durationInWords}
        />
      </Section>
      <Section title="Rows">
        <HistoryPlot runs={ended} valueOf={(run) => run.rows} inWords={amountInWords} />
      </Section>
    </div>
  );
}

/** `runs` come newest first. */
export function JobHistory({ job, runs }: { job: JobDetail; runs: RunSummary[] }) {
  return (
    <>
      <WindowGrid job={job} runs={runs} />
      <Plots runs={runs} />
      <Section title="Latest runs" aside={<a href={href(['runs'], { job: job.name })}>All runs</a>}>
        {runs.length > 0 ? (
          <RunTable runs={runs.slice(0, LISTED_RUNS)} />
        ) : (
          <Empty title="It has not run yet">Wait for its first run, or choose Run now.</Empty>
        )}
      </Section>
    </>
  );
}
