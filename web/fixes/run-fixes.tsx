import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Permit, Refill } from '../../jobs/fixes.ts';
import type { JobView } from '../../jobs/records/job-record.ts';
import type { Permissions, Run } from '../../jobs/records/run-record.ts';
import { jobDetail } from '../jobs/job-queries.ts';
import { useRetry } from '../runs/retry.tsx';
import { useMay } from '../shell/role.tsx';
import { type Fixer, Fixing } from './fixer.ts';
import { MendDialog } from './mend-dialog.tsx';
import { rejectsDatasetOf } from './offers.ts';
import { ALL_FILES, PermitDialog, RefillDialog } from './run-again-dialogs.tsx';

type Mending = { kind: 'mend'; saved: JobView | undefined; mended: Definition };

export const permissionsOf = ({ permission, glob = ALL_FILES }: Permit): Permissions =>
  permission === 'reload' ? { reload: glob } : { [permission]: true };

/** Files that are set aside need a dataset in which they are recorded. */
const completed = (job: Definition): Definition =>
  job.badFiles && !job.errorsInto ? { ...job, errorsInto: rejectsDatasetOf(job) } : job;

/** Lets the diagnostics within it change a run's job, or run it again. Nothing happens before it has been shown. */
export function RunFixes({ run, children }: { run: Run; children: ReactNode }) {
  const [step, setStep] = useState<Mending | Permit | Refill>();
  const retry = useRetry(run);
  const isRecurring = run.definition.schedule !== undefined;
  const job = useQuery({ ...jobDetail(run.job), enabled: isRecurring }).data;
  const saved = isRecurring ? job : undefined;
  const definition = isRecurring ? saved?.definition : run.definition;
  const mayEdit = useMay('editJobs');
  const mayRun = useMay('runJobs');
  const change = (mended: Definition) => setStep({ kind: 'mend', saved, mended: completed(mended) });
  const fixer: Fixer = {
    job: mayEdit && definition ? { definition, change } : undefined,
    permit: mayRun ? setStep : undefined,
    backfill: mayRun ? setStep : undefined,
  };
  const close = () => setStep(undefined);
  function runWith(permit: Permit): void {
    close();
    retry.start({ ...run.permissions, ...permissionsOf(permit) });
  }
  return (
    <>
      <Fixing value={fixer}>{children}</Fixing>
      {retry.view}
      {step?.kind === 'mend' && (
        <Fixing value={{ job: { definition: step.mended, change: (mended) => setStep({ ...step, mended }) } }}>
          <MendDialog run={run} saved={step.saved} mended={step.mended} onRetry={retry.start} onClose={close} />
        </Fixing>
      )}
      {step?.kind === 'permit' && <PermitDialog run={run} permit={step} onRun={() => runWith(step)} onClose={close} />}
      {step?.kind === 'backfill' && <RefillDialog refill={step} onClose={close} />}
    </>
  );
}
