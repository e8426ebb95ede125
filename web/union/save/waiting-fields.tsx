import { definitionSchema } from '../../../jobs/definition/job-schema.ts';
import { lengthSchema, type WaitFor } from '../../../jobs/definition/trigger.ts';
import { Check, TextField } from '../../controls/fields.tsx';
import { Fold } from './fold.tsx';
import type { Fields } from './form-state.ts';
import { OptionalField } from './optional-field.tsx';

const FIRST_WAIT = '3h';

/** What a recurring job does about files that are late. */
export function WaitingFields({ settings, onChange }: Pick<Fields, 'settings' | 'onChange'>) {
  const { schedule, expect } = settings;
  const waitFor = schedule?.waitFor;
  const setWait = (next: WaitFor | undefined) => onChange({ schedule: { ...schedule, waitFor: next } });
  const summary = [waitFor && `waits up to ${waitFor.until}`, expect && `overdue after ${expect.newRowsEvery}`];
  return (
    <Fold title="Late files" summary={summary}>
      {schedule?.cron !== undefined && (
        <Check
          label="Wait until every source has its files"
          value={waitFor !== undefined}
          onChange={(on) => setWait(on ? { until: FIRST_WAIT } : undefined)}
        />
      )}
      {waitFor && (
        <div className="row">
          <OptionalField
            label="Wait up to"
            schema={lengthSchema}
            value={waitFor.until}
            onChange={(until = '') => setWait({ ...waitFor, until })}
            hint="Then the run fails."
          />
          <TextField
            label="Marker file"
            value={waitFor.marker ?? ''}
            onChange={(marker) => setWait({ ...waitFor, marker: marker || undefined })}
            hint="Such as *.done, if one ends a delivery."
          />
        </div>
      )}
      <OptionalField
        label="Expect new rows every"
        schema={definitionSchema.shape.expect.unwrap().shape.newRowsEvery}
        value={expect?.newRowsEvery}
        onChange={(newRowsEvery) => onChange({ expect: newRowsEvery === undefined ? undefined : { newRowsEvery } })}
        hint="Such as 26h. After that long without any, the job is overdue."
      />
    </Fold>
  );
}
