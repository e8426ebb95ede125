import type { ReactNode } from 'react';
import { DEFAULTS } from '../../../jobs/definition/job.ts';
import { definitionSchema } from '../../../jobs/definition/job-schema.ts';
import { checkCron, nextFires } from '../../../jobs/time/schedule.ts';
import { scheduleInWords } from '../../../jobs/time/schedule-words.ts';
import { iso, isZone } from '../../../jobs/time/time-range.ts';
import { Choice, TextField } from '../../controls/fields.tsx';
import type { Names } from '../../controls/name-list.tsx';
import { BROWSER_ZONE, timeInWords } from '../../controls/wording.ts';
import type { Fields } from './form-state.ts';
import { NIGHTLY } from './repeat.ts';
import { TriggerFields } from './trigger-fields.tsx';
import { WaitingFields } from './waiting-fields.tsx';

const FREQUENCIES = [
  ['once', 'One time'],
  ['recurring', 'Recurring'],
] as const;
const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

interface StepProps extends Fields {
  /** The other recurring jobs. */
  jobs: Names;
  /** Whether a source has a time filter, which the job's zone bears on too. */
  timed: boolean;
  windowed: boolean;
  /** Shown below the schedule. */
  children: ReactNode;
}

function NextFires({ cron, timezone }: { cron: string; timezone: string }) {
  if (!isZone(timezone) || checkCron(cron, timezone)) return null;
  const fires = nextFires({ cron, timezone }, Date.now(), 4).map(iso);
  return (
    <div className="fires">
      <strong>{scheduleInWords({ cron, timezone })}</strong>
      <ul aria-label="Next runs">
        {fires.map((fire) => (
          <li key={fire}>{timeInWords(fire, timezone)}</li>
        ))}
      </ul>
    </div>
  );
}

function nameProblem(name: string, jobs: Names): string | undefined {
  if (jobs.all.includes(name)) return 'A recurring job has this name. To change it, open it from Jobs.';
  const issue = definitionSchema.shape.name.safeParse(name).error?.issues[0];
  return issue && `It ${issue.message}.`;
}

export function ScheduleStep({ settings, onChange, jobs, timed, windowed, children }: StepProps) {
  const { name = '', schedule, timezone = DEFAULTS.timezone } = settings;
  const amount = (key: 'parallelism' | 'cores', label: string, hint: string) => (
    <TextField
      label={label}
      type="number"
      min={1}
      value={`${(settings[key] ?? DEFAULTS[key]) || ''}`}
      onChange={(text) => onChange({ [key]: Number(text) })}
      hint={hint}
      required
    />
  );
  // A date range that was typed in UTC must not move because the job gets a schedule.
  const recurring = { schedule: { cron: NIGHTLY }, timezone: settings.timezone ?? (timed ? undefined : BROWSER_ZONE) };
  const once = { schedule: undefined, expect: undefined };
  return (
    <>
      <TextField
        label="Job name"
        value={name}
        onChange={(next) => onChange({ name: next })}
        problem={nameProblem(name, jobs)}
        required
      />
      <Choice
        label="Frequency"
        value={schedule ? 'recurring' : 'once'}
        options={windowed ? FREQUENCIES.slice(1) : FREQUENCIES}
        onChange={(next) => onChange(next === 'once' ? once : recurring)}
      />
      {schedule && (
        <TriggerFields
          schedule={schedule}
          onChange={(next) => onChange({ schedule: next })}
          jobs={jobs}
          windowed={windowed}
        />
      )}
      {(schedule || timed || !isZone(timezone)) && (
        <TextField
          label="Time zone"
          value={timezone}
          onChange={(next) => onChange({ timezone: next })}
          suggestions={ZONES}
          hint={timed && 'The time filters of the sources are read in this zone too.'}
          problem={!isZone(timezone) && 'It must be a zone such as Europe/Berlin or UTC.'}
        />
      )}
      {schedule?.cron && <NextFires cron={schedule.cron} timezone={timezone} />}
      {children}
      <div className="row">
        {amount('parallelism', 'Degree of parallelism', 'The most tasks at once.')}
        {amount('cores', 'Cores', 'The most threads, across all workers.')}
      </div>
      {schedule && <WaitingFields settings={settings} onChange={onChange} />}
    </>
  );
}
