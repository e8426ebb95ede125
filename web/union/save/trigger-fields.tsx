import { useState } from 'react';
import { DEFAULT_EVERY, lengthSchema } from '../../../jobs/definition/trigger.ts';
import { checkCron } from '../../../jobs/time/schedule.ts';
import { SelectField, TextField } from '../../controls/fields.tsx';
import { NameList, type Names } from '../../controls/name-list.tsx';
import type { Settings } from '../draft.ts';
import { ClockFields, WeekdayFields } from './clock-fields.tsx';
import { OptionalField } from './optional-field.tsx';
import { cronOf, FIRST_REPEAT, NIGHTLY, type Repeat, repeatOf } from './repeat.ts';

export type Schedule = NonNullable<Settings['schedule']>;

const KINDS = [
  ['quarter', 'Every 15 minutes'],
  ['hour', 'Every hour'],
  ['day', 'Every day'],
  ['week', 'Every week'],
  ['month', 'Every month'],
  ['cron', 'By a cron expression'],
  ['arrival', 'When a source changes'],
  ['after', 'After other jobs'],
] as const;
type Kind = (typeof KINDS)[number][0];

function kindOf({ cron, after }: Schedule, writesCron: boolean): Kind {
  if (cron === undefined) return after ? 'after' : 'arrival';
  return writesCron ? 'cron' : (repeatOf(cron)?.every ?? 'cron');
}

function startingBy(kind: Kind, { cron = NIGHTLY, waitFor }: Schedule): Schedule {
  if (kind === 'arrival') return { onArrival: true };
  if (kind === 'after') return { after: [] };
  if (kind === 'cron') return { cron, waitFor };
  return { cron: cronOf({ ...(repeatOf(cron) ?? FIRST_REPEAT), every: kind }), waitFor };
}

interface TriggerProps {
  schedule: Schedule;
  onChange(schedule: Schedule): void;
  /** The other recurring jobs. */
  jobs: Names;
  windowed: boolean;
}

/** What starts the runs of a recurring job. */
export function TriggerFields({ schedule, onChange, jobs, windowed }: TriggerProps) {
  const { cron = '', after, onArrival } = schedule;
  // The field must stay while what is typed in it passes through a simple schedule.
  const [writesCron, setWritesCron] = useState(!repeatOf(cron));
  const kind = kindOf(schedule, writesCron);
  const repeat = kind === 'cron' ? undefined : repeatOf(cron);
  const setRepeat = (next: Repeat) => onChange({ ...schedule, cron: cronOf(next) });
  const cronProblem = kind === 'cron' && checkCron(cron, 'UTC');
  const offered = KINDS.filter(([each]) => {
    if (each === 'after') return each === kind || jobs.all.length > 0;
    return each !== 'arrival' || each === kind || !windowed;
  });

  function choose(next: Kind): void {
    setWritesCron(next === 'cron');
    onChange(startingBy(next, schedule));
  }

  return (
    <>
      <div className="row">
        <SelectField label="Repeat" value={kind} options={offered} onChange={choose} />
        {repeat && <ClockFields repeat={repeat} onChange={setRepeat} />}
        {kind === 'cron' && (
          <TextField
            label="Cron"
            className="code"
            value={cron}
            onChange={(next) => onChange({ ...schedule, cron: next })}
            problem={cronProblem && `It ${cronProblem}.`}
          />
        )}
        {kind === 'arrival' && (
          <OptionalField
            label="Look every"
            schema={lengthSchema}
            value={onArrival === true ? undefined : onArrival?.every}
            onChange={(every) => onChange({ onArrival: every === undefined ? true : { every } })}
            placeholder={DEFAULT_EVERY}
            hint="Files that are already there start the first run."
          />
        )}
      </div>
      {repeat?.every === 'week' && <WeekdayFields repeat={repeat} onChange={setRepeat} />}
      {kind === 'after' && (
        <NameList
          label="Jobs"
          noun="job"
          names={jobs}
          value={after}
          onChange={(next) => onChange({ after: next ?? [] })}
          hint="It runs when all of them have succeeded, and one has published something."
          required
        />
      )}
    </>
  );
}
