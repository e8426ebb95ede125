import { useMutation, useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { useState } from 'react';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import { count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check, TextField } from '../controls/fields.tsx';
import { Loaded, Note } from '../controls/states.tsx';
import { windowInWords } from '../controls/wording.ts';
import { api } from '../shell/session.ts';

export function BackfillDialog({ job, zone, onClose }: { job: JobDetail; zone: string; onClose(): void }) {
  const now = DateTime.now().setZone(zone);
  const typed = (time: DateTime) => time.toFormat("yyyy-MM-dd'T'HH:mm");
  const start = job.missing[0]
    ? DateTime.fromISO(job.missing[0].from, { zone })
    : now.minus({ days: 7 }).startOf('day');
  const [request, setRequest] = useState({ from: typed(start), before: typed(now.plus({ minutes: 1 })), all: false });
  const trial = useQuery({
    queryKey: ['backfill', job.name, request],
    queryFn: () => api().backfill(job.name, { ...request, dryRun: true }),
  });
  const backfill = useMutation({ mutationFn: () => api().backfill(job.name, request), onSuccess: onClose });
  const amount = trial.data?.windows.length ?? 0;
  return (
    <Dialog
      title={`Backfill ${job.name}`}
      action={`Run ${count(amount, 'window')}`}
      busy={backfill.isPending}
      disabled={amount === 0}
      error={backfill.error}
      onSubmit={backfill.mutate}
      onClose={onClose}
    >
      <div className="row">
        <TextField
          label="From"
          type="datetime-local"
          hint={`In ${zone}.`}
          value={request.from}
          onChange={(from) => setRequest({ ...request, from })}
        />
        <TextField
          label="Before"
          type="datetime-local"
          value={request.before}
          onChange={(before) => setRequest({ ...request, before })}
        />
      </div>
      <Check
        label="Also run published windows again"
        value={request.all}
        onChange={(all) => setRequest({ ...request, all })}
      />
      <Loaded query={trial}>
        {({ windows }) => (
          <Note tone="info">
            {windows
              .slice(0, 8)
              .map((window) => windowInWords(window, zone))
              .join('\n') || 'No complete window in that time is missing.'}
            {amount > 8 && `\nand ${amount - 8} more`}
          </Note>
        )}
      </Loaded>
    </Dialog>
  );
}
