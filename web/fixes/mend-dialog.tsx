import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { changesBetween } from '../../jobs/definition/changes.ts';
import { keepsRows } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { JobView } from '../../jobs/records/job-record.ts';
import { type Permissions, permissionsSchema, type Run } from '../../jobs/records/run-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check } from '../controls/fields.tsx';
import { globOfFiles } from '../controls/glob.ts';
import { jobDetail } from '../jobs/job-queries.ts';
import { findOverwrite, OverwriteWarning } from '../runs/retry.tsx';
import { go, jobHref, runHref } from '../shell/route.ts';
import { api, queries } from '../shell/session.ts';
import { PresentRows } from './present-rows.tsx';

interface MendProps {
  run: Run;
  /** The recurring job as it was when the fix was chosen, so that a later change by another is not overwritten. */
  saved: JobView | undefined;
  mended: Definition;
  onRetry(permissions: Permissions): void;
  onClose(): void;
}

function Changes({ from, to }: { from: Definition; to: Definition }) {
  return (
    <ul className="changes" aria-label="Changes">
      {changesBetween(from, to).map((line) => (
        <li key={line}>
          <code>{line}</code>
        </li>
      ))}
    </ul>
  );
}

/** Where the mended job writes, and which rows give way there. */
function Target({ run, mended, children: lead }: { run: Run; mended: Definition; children: string }) {
  const { target = {} } = mended;
  const dataset = [target.workspace, target.collection, target.dataset].join('/');
  return (
    <>
      <p className="muted wrapped">
        {lead} to {dataset}
        {keepsRows(target) ? '.' : ', in place of the rows that it holds.'}
        {hasTakenFiles(run, mended) && ' It does not read again the files that the job has taken.'}
      </p>
      {!keepsRows(target) && <PresentRows dataset={dataset} />}
    </>
  );
}

/** Such a job takes each file once, so a change reaches the run's files only if they are read again. */
const hasTakenFiles = ({ status, window, definition }: Run, mended: Definition): boolean =>
  status === 'succeeded' && !window && keepsRows(definition.target ?? {}) && keepsRows(mended.target ?? {});

/** Nothing, if the run has too many files to name. */
function globOfLoaded({ loaded }: Run): string | undefined {
  if (!loaded?.count || loaded.count > loaded.files.length) return undefined;
  const glob = globOfFiles(loaded.files.map(({ file }) => file));
  return permissionsSchema.safeParse({ reload: glob }).data?.reload;
}

function SaveJobDialog({ run, saved, mended, onRetry, onClose }: MendProps & { saved: JobView }) {
  const reload = hasTakenFiles(run, mended) ? globOfLoaded(run) : undefined;
  const [again, setAgain] = useState(run.status === 'failed' || reload !== undefined);
  const save = useMutation({
    mutationFn: () => api().submit(mended, undefined, saved.version),
    // After a refusal, the next try starts from the job as it is now.
    onError: () => void queries.invalidateQueries(jobDetail(run.job)),
    onSuccess() {
      onClose();
      if (again) onRetry(reload ? { reload } : {});
      else go(jobHref(run.job));
    },
  });
  return (
    <Dialog
      title={`Change the job ${run.job}`}
      action="Save the job"
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Changes from={saved.definition} to={mended} />
      <Target run={run} mended={mended}>
        Every later run follows this, and writes
      </Target>
      <Check
        label={reload ? "Then read this run's files again, and replace their rows" : 'Then run this again'}
        value={again}
        onChange={setAgain}
      />
    </Dialog>
  );
}

function RunOnceDialog({ run, saved, mended, onClose }: MendProps) {
  const overwrite = useQuery({
    queryKey: ['datasets', { overwrittenBy: run.id, mended }],
    queryFn: async () => (await findOverwrite(run, mended)) ?? null,
  });
  const submit = useMutation({
    mutationFn: () => api().submit(mended),
    onSuccess({ run: started }) {
      onClose();
      if (started) go(runHref(started.id));
    },
  });
  return (
    <Dialog
      title="Run the mended job"
      action="Run"
      busy={submit.isPending}
      disabled={!overwrite.isSuccess}
      error={submit.error ?? overwrite.error}
      onSubmit={submit.mutate}
      onClose={onClose}
    >
      <Changes from={saved?.definition ?? run.definition} to={mended} />
      <Target run={run} mended={mended}>
        A new run writes
      </Target>
      {saved && <p className="muted">The recurring job stays as it is.</p>}
      {overwrite.data && <OverwriteWarning {...overwrite.data} />}
    </Dialog>
  );
}

/** Shows what a fix changes. A recurring job is then saved, and any other is submitted again. */
export function MendDialog(props: MendProps) {
  const { saved, mended } = props;
  return saved && mended.schedule ? <SaveJobDialog {...props} saved={saved} /> : <RunOnceDialog {...props} />;
}
