import { useMutation, useQuery } from '@tanstack/react-query';
import { causeInWords } from '../../jobs/records/run-cause.ts';
import { isFinished, type Run } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import { Badge, Facts, Page, Section } from '../controls/layout.tsx';
import { Loaded, Note, Problem } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords, timeInWords, tookInWords, windowInWords } from '../controls/wording.ts';
import { RunDiagnostics } from '../fixes/run-diagnostics.tsx';
import { datasetHref, go, jobHref, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { openOnCanvas } from '../union/editor.ts';
import { RunLog } from './run-log.tsx';
import { Timeline } from './timeline.tsx';

function Cause(run: Run) {
  if (run.retryOf) return <a href={runHref(run.retryOf)}>A retry</a>;
  if (run.trigger === 'manual') return 'Run now';
  const words = causeInWords(run);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function Progress({ stages, status }: Run) {
  const { name = status, tasks = 0, done = 0 } = stages.at(-1) ?? {};
  return (
    <label className="card progress">
      <span>{tasks > 0 ? `${name}: ${done} of ${count(tasks, 'task')}` : name}</span>
      <progress max={tasks || undefined} value={tasks > 0 ? done : undefined} />
    </label>
  );
}

function RunFacts(run: Run) {
  const { total, done, reused, spliced } = run.partitions;
  const zone = run.definition.timezone ?? 'UTC';
  const ways = [reused > 0 && `${reused} reused`, spliced > 0 && `${spliced} spliced`].filter(Boolean);
  return (
    <Facts
      of={{
        Rows: amountInWords(run.rows),
        Took: tookInWords(run.startedAt, run.finishedAt),
        'In queue': tookInWords(run.createdAt, run.startedAt ?? run.finishedAt),
        Partitions: total > 0 && [`${done} of ${total}`, ...ways].join(', '),
        Target: run.version ? <a href={datasetHref(run.dataset)}>{run.dataset}</a> : run.dataset,
        Version: run.version,
        'Started by': <Cause {...run} />,
        Scheduled: `${timeInWords(run.scheduledAt, zone)} ${zone}`,
        Window: run.window && windowInWords(run.window, zone),
      }}
    />
  );
}

function Receipts({ sources, removed }: Run) {
  const aside = removed > 0 && <small className="muted">The operation then removed {count(removed, 'row')}</small>;
  return (
    <Section title="Rows per source" aside={aside}>
      <Table
        rows={sources}
        numbers={['files', 'rows in', 'filtered', 'rejected', 'rows out']}
        columns={{
          source: (source) => source.name,
          files: (source) => amountInWords(source.files),
          'rows in': (source) => amountInWords(source.read),
          filtered: (source) => amountInWords(source.filtered),
          rejected: (source) => amountInWords(source.rejected),
          'rows out': (source) => amountInWords(source.read - source.filtered - source.rejected),
        }}
      />
    </Section>
  );
}

function RunView({ run }: { run: Run }) {
  const finished = isFinished(run.status);
  const act = useMutation({
    mutationFn: () => (finished ? api().retry(run.id) : api().cancel(run.id)),
    onSuccess: ({ id }) => go(runHref(id)),
  });
  const actions = (
    <>
      {run.definition.schedule ? (
        <a className="button" href={jobHref(run.job)}>
          Open the job
        </a>
      ) : (
        <button type="button" onClick={() => openOnCanvas(run.definition)}>
          Open on the canvas
        </button>
      )}
      <button
        type="button"
        className={finished ? undefined : 'danger'}
        disabled={act.isPending}
        onClick={() => act.mutate()}
      >
        {finished ? 'Retry' : 'Cancel run'}
      </button>
    </>
  );
  const title = (
    <>
      {run.job} <Badge status={run.status} />
    </>
  );
  return (
    <Page title={title} about={`Run ${run.id}`} actions={actions}>
      <Problem error={act.error} />
      <RunDiagnostics run={run} of="errors" />
      {run.reason && !run.notices.includes(run.reason) && <Note tone="info">{run.reason}</Note>}
      {!finished && <Progress {...run} />}
      <RunFacts {...run} />
      <RunDiagnostics run={run} of="notices" />
      {run.sources.length > 0 && <Receipts {...run} />}
      {run.startedAt && run.stages.length > 0 && (
        <Section title="Tasks by worker">
          <Timeline run={run} start={run.startedAt} />
        </Section>
      )}
      <Section title="Log">
        <RunLog id={run.id} />
      </Section>
    </Page>
  );
}

export function RunPage({ id }: { id: string }) {
  const run = useQuery({
    queryKey: ['runs', id],
    queryFn: () => api().run(id),
    // No event tells of a worker that has gone, nor of time passing.
    refetchInterval: ({ state }) => (state.data && !state.data.finishedAt ? 1000 : false),
    structuralSharing: false,
  });
  return <Loaded query={run}>{(data) => <RunView run={data} />}</Loaded>;
}
