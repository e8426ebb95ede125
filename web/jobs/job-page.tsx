import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { byText } from '../../jobs/collections.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import type { RunSummary } from '../../jobs/records/run-record.ts';
import { durationInWords } from '../../jobs/wording.ts';
import { JobFileDialog } from '../controls/job-file-dialog.tsx';
import { Badge, Facts, Page, Section } from '../controls/layout.tsx';
import { Empty, Loaded, Note, Problem } from '../controls/states.tsx';
import { amountInWords, millisBetween, timeInWords } from '../controls/wording.ts';
import { RunTable } from '../runs/run-table.tsx';
import { datasetHref, go, href, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { openOnCanvas } from '../union/editor.ts';
import { BackfillDialog } from './backfill-dialog.tsx';
import { HistoryPlot } from './history-plot.tsx';
import { WindowGrid } from './window-grid.tsx';
import { cellsOf } from './windows.ts';

function History({ job, runs, zone }: { job: JobDetail; runs: RunSummary[]; zone: string }) {
  const cells = cellsOf(job, runs);
  const ended = runs.filter((run) => run.startedAt && run.finishedAt).slice(0, 90);
  const plot = { runs: ended.sort((a, b) => byText(a.scheduledAt, b.scheduledAt)), zone };
  if (cells.length === 0)
    return (
      <div className="card">
        <Empty title="It has not run yet">Wait for its first run, or choose Run now.</Empty>
      </div>
    );
  return (
    <>
      <Section title="Windows">
        <WindowGrid cells={cells} zone={zone} />
      </Section>
      <div className="halves">
        <Section title="Duration">
          <HistoryPlot
            {...plot}
            valueOf={(run) => millisBetween(run.startedAt ?? '', run.finishedAt)}
            inWords={durationInWords}
          />
        </Section>
        <Section title="Rows">
          <HistoryPlot {...plot} valueOf={(run) => run.rows ?? 0} inWords={amountInWords} />
        </Section>
      </div>
      <Section title="Latest runs" aside={<a href={href(['runs'], { job: job.name })}>All runs</a>}>
        <RunTable runs={runs.slice(0, 10)} zone={zone} />
      </Section>
    </>
  );
}

function JobView({ job }: { job: JobDetail }) {
  const { name, definition, paused, lastRun } = job;
  const zone = definition.timezone ?? 'UTC';
  const [dialog, setDialog] = useState<'backfill' | 'yaml'>();
  const runs = useQuery({ queryKey: ['runs', 'of', name], queryFn: () => api().runs({ job: name, limit: 400 }) });
  const act = useMutation({ mutationFn: (action: () => Promise<unknown>) => action() });
  const button = (label: string, action: () => Promise<unknown>, className?: string) => (
    <button type="button" className={className} disabled={act.isPending} onClick={() => act.mutate(action)}>
      {label}
    </button>
  );
  async function remove(): Promise<void> {
    if (!confirm(`Delete the job ${name}? Its data stays.`)) return;
    await api().deleteJob(name);
    go(href(['jobs']));
  }
  const actions = (
    <>
      {button('Delete', remove, 'quiet danger')}
      <button type="button" onClick={() => setDialog('yaml')}>
        YAML
      </button>
      <button type="button" onClick={() => openOnCanvas(definition)}>
        Edit on the canvas
      </button>
      {job.windowed && (
        <button type="button" onClick={() => setDialog('backfill')}>
          Backfill
        </button>
      )}
      {paused ? button('Resume', () => api().resume(name)) : button('Pause', () => api().pause(name))}
      {button('Run now', async () => go(runHref((await api().trigger(name)).id)), 'primary')}
    </>
  );
  const title = (
    <>
      {name} {paused && <Badge status="paused" />}
    </>
  );
  return (
    <Page title={title} about={job.schedule} actions={actions}>
      <Problem error={act.error} />
      {lastRun?.error && <Note tone="error">The last run failed: {lastRun.error.message}</Note>}
      {job.overdueSince && (
        <Note tone="notice">
          Overdue since {timeInWords(job.overdueSince, zone)}: it expects new rows every{' '}
          {definition.expect?.newRowsEvery}.
        </Note>
      )}
      {job.heldBy.map(({ reason }) => (
        <Note key={reason} tone="notice">
          Held up: {reason}
        </Note>
      ))}
      <Facts
        of={{
          Target: <a href={datasetHref(job.dataset)}>{job.dataset}</a>,
          Mode: definition.target?.mode ?? 'replace',
          'Next run': timeInWords(job.nextRuns[0], zone),
          'Last run': timeInWords(lastRun?.finishedAt, zone),
          'Times are in': zone,
        }}
      />
      <Loaded query={runs}>{(page) => <History job={job} runs={page.runs} zone={zone} />}</Loaded>
      {dialog === 'backfill' && <BackfillDialog job={job} zone={zone} onClose={() => setDialog(undefined)} />}
      {dialog === 'yaml' && <JobFileDialog definition={definition} onClose={() => setDialog(undefined)} />}
    </Page>
  );
}

export function JobPage({ name }: { name: string }) {
  const job = useQuery({ queryKey: ['jobs', name], queryFn: () => api().job(name) });
  return <Loaded query={job}>{(data) => <JobView job={data} />}</Loaded>;
}
