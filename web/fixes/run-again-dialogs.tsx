import { useMutation } from '@tanstack/react-query';
import type { Permit, Refill } from '../../jobs/fixes.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { windowInWords } from '../controls/wording.ts';
import { go, jobHref, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { labelOf } from './labels.ts';
import { PresentRows } from './present-rows.tsx';

export const ALL_FILES = '*';

function riskOf({ permission, glob = ALL_FILES }: Permit, { dataset, window }: Run): string {
  if (permission === 'reload') {
    const files = glob === ALL_FILES ? 'All files that the job has taken' : `The files that fit ${glob}`;
    return `${files} are read again, and their rows replace those that they gave to ${dataset}.`;
  }
  if (permission !== 'allowMissing') return `The run goes ahead, and may discard or repeat rows of ${dataset}.`;
  if (!window) return `The rows of files that are gone or cannot be read are removed from ${dataset}.`;
  return `The window ${windowInWords(window)} is published from the files that can be read now, even if there are none. Any other rows of it are removed from ${dataset}.`;
}

interface PermitProps {
  run: Run;
  permit: Permit;
  onRun(): void;
  onClose(): void;
}

export function PermitDialog({ run, permit, onRun, onClose }: PermitProps) {
  return (
    <Dialog title={labelOf(permit)} action="Run" onSubmit={onRun} onClose={onClose}>
      <p className="wrapped">{riskOf(permit, run)}</p>
      <PresentRows dataset={run.dataset} />
    </Dialog>
  );
}

export function RefillDialog({ refill, onClose }: { refill: Refill; onClose(): void }) {
  const { job, from, before, all } = refill;
  const backfill = useMutation({
    mutationFn: () => api().backfill(job, { from, before, all }),
    onSuccess({ runs: [first] }) {
      onClose();
      go(first ? runHref(first.id) : jobHref(job));
    },
  });
  return (
    <Dialog
      title={`Backfill ${job}`}
      action="Run"
      busy={backfill.isPending}
      error={backfill.error}
      onSubmit={backfill.mutate}
      onClose={onClose}
    >
      <p>
        It runs for {windowInWords(refill)}.{all && ' The rows that are published for that time are replaced.'}
      </p>
    </Dialog>
  );
}
