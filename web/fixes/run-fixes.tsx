import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { changesBetween } from '../../jobs/definition/changes.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Permit, Refill } from '../../jobs/fixes.ts';
import type { JobView } from '../../jobs/records/job-record.ts';
import type { Permissions, Run } from '../../jobs/records/run-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check } from '../controls/fields.tsx';
import { windowInWords } from '../controls/wording.ts';
import { OverwriteWarning } from '../runs/retry.tsx';
import { useMay } from '../shell/role.tsx';
import { go, jobHref, runHref } from '../shell/route.ts';
import { api, queries } from '../shell/session.ts';
import { type Fixer, Fixing } from './fixer.ts';
import { labelOf } from './labels.ts';

/** `saved` is the recurring job as it was when the fix was chosen, so that a later change by another is not overwritten. */
type Mending = { kind: 'mend'; saved: JobView | undefined; mended: Definition };

interface StepProps<T> {
  run: Run;
  step: T;
  onClose(): void;
}

function MendDialog({ run, step, onClose, onMend }: StepProps<Mending> & { onMend: Fixer['job'] }) {
  const { mended } = step;
  const saved = mended.schedule && step.saved;
  const [again, setAgain] = useState(run.status === 'failed');
  const mend = useMutation({
    async mutationFn() {
      const submitted = await api().submit(mended, undefined, saved?.version);
      if (submitted.run) return runHref(submitted.run.id);
      return again ? runHref((await api().retry(run.id)).id) : jobHref(run.job);
    },
    // After a refusal, the next try starts from the job as it is now.
    onError: () => void queries.invalidateQueries({ queryKey: ['jobs', run.job] }),
    onSuccess(next) {
      onClose();
      go(next);
    },
  });
  return (
    <Fixing value={{ job: onMend }}>
      <Dialog
        title={saved ? `Change the job ${run.job}` : 'Run the mended job'}
        action={saved ? 'Save the job' : 'Run'}
        busy={mend.isPending}
        error={mend.error}
        onSubmit={mend.mutate}
        onClose={onClose}
      >
        <ul className="changes" aria-label="Changes">
          {changesBetween(step.saved?.definition ?? run.definition, mended).map((line) => (
            <li key={line}>
              <code>{line}</code>
            </li>
          ))}
        </ul>
        <p className="muted">
          {saved ? 'Every later run follows this, and writes' : 'A new run writes'} to {run.dataset}
          {(mended.target?.mode ?? 'replace') === 'replace' && ', in place of the rows that it holds'}.
        </p>
        {step.saved && !saved && <p className="muted">The recurring job stays as it is.</p>}
        {saved && <Check label="Then run this again" value={again} onChange={setAgain} />}
        {(again || !saved) && <OverwriteWarning run={run} />}
      </Dialog>
    </Fixing>
  );
}

const RISKS: Partial<Record<Permit['permission'], string>> = {
  force: 'The run goes ahead, and may discard or repeat rows of',
  allowMissing: 'The rows of files that are gone or cannot be read are removed from',
  reload: 'The files are read again, and their rows replace those that they gave to',
};

export const permissionsOf = ({ permission, glob = '*' }: Permit): Permissions =>
  permission === 'reload' ? { reload: glob } : { [permission]: true };

function RunAgainDialog({ run, step, onClose }: StepProps<Permit | Refill>) {
  const start = useMutation({
    async mutationFn() {
      if (step.kind === 'permit') return api().retry(run.id, { ...run.permissions, ...permissionsOf(step) });
      const { job, from, before, all } = step;
      return (await api().backfill(job, { from, before, all })).runs[0];
    },
    onSuccess(started) {
      onClose();
      go(started ? runHref(started.id) : jobHref(run.job));
    },
  });
  return (
    <Dialog
      title={labelOf(step)}
      action="Run"
      busy={start.isPending}
      error={start.error}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <p>
        {step.kind === 'permit'
          ? `${RISKS[step.permission]} ${run.dataset}.`
          : `${step.job} runs for ${windowInWords(step)}.`}
      </p>
      {step.kind === 'permit' && <OverwriteWarning run={run} />}
    </Dialog>
  );
}

/** Lets the diagnostics within it change a run's job, or run it again. Nothing happens before it has been shown. */
export function RunFixes({ run, children }: { run: Run; children: ReactNode }) {
  const [step, setStep] = useState<Mending | Permit | Refill>();
  const isRecurring = run.definition.schedule !== undefined;
  const saved = useQuery({ queryKey: ['jobs', run.job], queryFn: () => api().job(run.job), enabled: isRecurring }).data;
  const definition = isRecurring ? saved?.definition : run.definition;
  const mayEdit = useMay('editJobs');
  const mayRun = useMay('runJobs');
  const change = (mended: Definition) => setStep({ kind: 'mend', saved: isRecurring ? saved : undefined, mended });
  const fixer: Fixer = {
    job: mayEdit && definition ? { definition, change } : undefined,
    permit: mayRun ? setStep : undefined,
    backfill: mayRun ? setStep : undefined,
  };
  const close = () => setStep(undefined);
  return (
    <>
      <Fixing value={fixer}>{children}</Fixing>
      {step?.kind === 'mend' && (
        <MendDialog
          run={run}
          step={step}
          onClose={close}
          onMend={{ definition: step.mended, change: (mended) => setStep({ ...step, mended }) }}
        />
      )}
      {step && step.kind !== 'mend' && <RunAgainDialog run={run} step={step} onClose={close} />}
    </>
  );
}
