import { useMutation, useQuery } from '@tanstack/react-query';
import { isFinished, type Run, stageInWords } from '../../jobs/records/run-record.ts';
import { ActionButton } from '../controls/action-button.tsx';
import { useTicking } from '../controls/clock.ts';
import { Badge, Page, Section } from '../controls/layout.tsx';
import { Note } from '../controls/note.tsx';
import { Loaded, Problem } from '../controls/states.tsx';
import { withLocalTimes } from '../controls/wording.ts';
import { RunDiagnostics } from '../fixes/run-diagnostics.tsx';
import { Allowed } from '../shell/role.tsx';
import { jobHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { openOnCanvas } from '../union/editor.ts';
import { useRetry } from './retry.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunLog } from './run-log.tsx';
import { runRecord } from './run-queries.ts';
import { RunResults } from './run-results.tsx';
import { Timeline } from './timeline.tsx';

function Progress({ stages }: Run) {
  const stage = stages.at(-1);
  const tasks = stage?.tasks || undefined;
  return (
    <label className="card progress">
      <span>{stageInWords(stage)}</span>
      <progress max={tasks} value={tasks && stage?.done} />
    </label>
  );
}

function RunView({ run }: { run: Run }) {
  const finished = isFinished(run.status);
  useTicking(!finished);
  const retry = useRetry(run);
  const cancel = useMutation({ mutationFn: () => api().cancel(run.id) });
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
      <Allowed to="runJobs">
        <ActionButton
          className={finished ? undefined : 'danger'}
          busy={retry.isPending || cancel.isPending}
          onPress={finished ? retry.start : cancel.mutate}
        >
          {finished ? 'Retry' : 'Cancel run'}
        </ActionButton>
      </Allowed>
    </>
  );
  const isReasonTold = run.diagnostics?.some(({ message }) => message === run.reason);
  const title = (
    <>
      {run.job} <Badge status={run.status} />
    </>
  );
  return (
    <Page title={title} about={`Run ${run.id}`} actions={actions}>
      <Problem error={cancel.error} />
      {retry.view}
      <RunDiagnostics run={run} of="errors" />
      {run.reason && !isReasonTold && <Note tone="info">{withLocalTimes(run.reason)}</Note>}
      {run.status === 'running' && <Progress {...run} />}
      <RunFacts {...run} />
      <RunDiagnostics run={run} of="notices" />
      <RunResults {...run} />
      {run.startedAt && run.stages.length > 0 && (
        <Section title="Tasks by worker">
          <Timeline run={run} start={run.startedAt} />
        </Section>
      )}
      <Section title="Log">
        <RunLog id={run.id} diagnostics={run.diagnostics} />
      </Section>
    </Page>
  );
}

export function RunPage({ id }: { id: string }) {
  return <Loaded query={useQuery(runRecord(id))}>{(data) => <RunView run={data} />}</Loaded>;
}
