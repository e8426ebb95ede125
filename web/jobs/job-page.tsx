import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import { ActionButton } from '../controls/action-button.tsx';
import { JobFileDialog } from '../controls/job-file-dialog.tsx';
import { Badge, Facts, Page } from '../controls/layout.tsx';
import { Loaded, Problem } from '../controls/states.tsx';
import { timeInWords } from '../controls/wording.ts';
import { Allowed } from '../shell/role.tsx';
import { datasetHref, go, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { openOnCanvas } from '../union/editor.ts';
import { BackfillDialog } from './backfill-dialog.tsx';
import { DeleteJobDialog } from './delete-job-dialog.tsx';
import { JobHealth } from './job-health.tsx';
import { JobHistory } from './job-history.tsx';
import { jobDetail } from './job-queries.ts';
import { JobState } from './job-state.tsx';
import { JobChain, triggerFacts } from './job-trigger.tsx';
import { gapsOf, MOST_CELLS, withGaps } from './windows.ts';

function JobFacts({ job }: { job: JobDetail }) {
  const { definition, dataset } = job;
  const { errorsInto, expect } = definition;
  return (
    <Facts
      of={{
        State: <JobState job={job} />,
        Target: <a href={datasetHref(dataset)}>{dataset}</a>,
        Mode: definition.target?.mode ?? 'replace',
        ...(job.paused ? { 'Paused by': job.pausedBy } : triggerFacts(job)),
        'Last run': timeInWords(job.lastRun?.finishedAt),
        'Last new rows': timeInWords(job.lastNewRowsAt),
        'Expects new rows': expect && `Every ${expect.newRowsEvery}`,
        Checks: Object.keys(definition.checks ?? {}).join(', '),
        'Bad rows go to': errorsInto && <a href={datasetHref(errorsInto)}>{errorsInto}</a>,
      }}
    />
  );
}

function JobView({ job }: { job: JobDetail }) {
  const { name, definition, paused } = job;
  const [dialog, setDialog] = useState<'backfill' | 'yaml' | 'delete'>();
  const runs = useQuery({
    queryKey: ['runs', 'of', name],
    queryFn: () => api().runs({ job: name, limit: MOST_CELLS }),
  });
  const gaps = runs.data && gapsOf(job, runs.data.runs);
  const act = useMutation({ mutationFn: (action: () => Promise<unknown>) => action() });
  const button = (label: string, action: () => Promise<unknown>, className?: string) => (
    <ActionButton className={className} busy={act.isPending} onPress={() => act.mutate(action)}>
      {label}
    </ActionButton>
  );
  async function runNow(): Promise<void> {
    const run = await api().trigger(name);
    go(runHref(run.id));
  }
  const actions = (
    <>
      <Allowed to="editJobs">
        <button type="button" className="quiet danger" onClick={() => setDialog('delete')}>
          Delete
        </button>
      </Allowed>
      <button type="button" onClick={() => setDialog('yaml')}>
        YAML
      </button>
      <Allowed to="editJobs">
        <button type="button" onClick={() => openOnCanvas(definition)}>
          Edit on the canvas
        </button>
        {paused ? button('Resume', () => api().resume(name)) : button('Pause', () => api().pause(name))}
      </Allowed>
      <Allowed to="runJobs">
        {job.windowed && (
          <button type="button" onClick={() => setDialog('backfill')}>
            Backfill
          </button>
        )}
        {button('Run now', runNow, 'primary')}
      </Allowed>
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
      <JobHealth job={job} gaps={gaps ?? []} onBackfill={() => setDialog('backfill')} />
      <JobFacts job={gaps ? withGaps(job, gaps) : job} />
      <JobChain job={job} />
      <Loaded query={runs}>{(page) => <JobHistory job={job} runs={page.runs} />}</Loaded>
      {dialog === 'backfill' && <BackfillDialog job={job} onClose={() => setDialog(undefined)} />}
      {dialog === 'delete' && <DeleteJobDialog job={job} onClose={() => setDialog(undefined)} />}
      {dialog === 'yaml' && <JobFileDialog definition={definition} onClose={() => setDialog(undefined)} />}
    </Page>
  );
}

export function JobPage({ name }: { name: string }) {
  return <Loaded query={useQuery(jobDetail(name))}>{(data) => <JobView job={data} />}</Loaded>;
}
