import { useMutation, useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { useState } from 'react';
import { DEFAULTS } from '../../jobs/definition/job.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import { count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check, TextField } from '../controls/fields.tsx';
import { Note } from '../controls/note.tsx';
import { Loaded } from '../controls/states.tsx';
import { BROWSER_ZONE, windowInWords } from '../controls/wording.ts';
import { api } from '../shell/session.ts';

const USUAL_DAYS = 7;
const LISTED_WINDOWS = 8;

const typed = (time: DateTime) => time.toFormat("yyyy-MM-dd'T'HH:mm");
/** The server would read a time without an offset in the job's zone. */
const withOffset = (text: string) => DateTime.fromISO(text).toISO() ?? text;

export function BackfillDialog({ job, onClose }: { job: JobDetail; onClose(): void }) {
  const now = DateTime.now();
  const usualStart = now
    .setZone(job.definition.timezone ?? DEFAULTS.timezone)
    .minus({ days: USUAL_DAYS })
    .startOf('day');
  const start = job.missing[0] ? DateTime.fromISO(job.missing[0].from) : usualStart.toLocal();
  const [fields, setFields] = useState({ from: typed(start), before: typed(now.plus({ minutes: 1 })), all: false });
  const request = { ...fields, from: withOffset(fields.from), before: withOffset(fields.before) };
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
      <div className="row wrapping">
        <TextField
          label="From"
          type="datetime-local"
          hint={`In ${BROWSER_ZONE}.`}
          value={fields.from}
          onChange={(from) => setFields({ ...fields, from })}
        />
        <TextField
          label="Before"
          type="datetime-local"
          value={fields.before}
          onChange={(before) => setFields({ ...fields, before })}
        />
      </div>
      <Check
        label="Also run published windows again"
        value={fields.all}
        onChange={(all) => setFields({ ...fields, all })}
      />
      <Loaded query={trial}>
        {({ windows }) => (
          <Note tone="info">
            {windows
              .slice(0, LISTED_WINDOWS)
              .map((window) => windowInWords(window))
              .join('\n') || 'No complete window in that time is missing.'}
            {amount > LISTED_WINDOWS && `\nand ${amount - LISTED_WINDOWS} more`}
          </Note>
        )}
      </Loaded>
    </Dialog>
  );
}
