import { DEFAULTS } from '../../jobs/definition/job.ts';
import { toTrigger } from '../../jobs/definition/trigger.ts';
import { checkCron, nextFires } from '../../jobs/time/schedule.ts';
import { scheduleInWords, triggerInWords } from '../../jobs/time/schedule-words.ts';
import { iso, isZone } from '../../jobs/time/time-range.ts';
import { Choice, SelectField, TextField } from '../controls/fields.tsx';
import { BROWSER_ZONE, timeInWords } from '../controls/wording.ts';
import type { Settings } from './draft.ts';

const FREQUENCIES = [
  ['once', 'One time'],
  ['recurring', 'Recurring'],
] as const;
export const NIGHTLY = '0 2 * * *';
const PRESETS = [
  ['*/15 * * * *', 'Every 15 minutes'],
  ['0 * * * *', 'Every hour'],
  [NIGHTLY, 'Every night at 02:00'],
  ['0 6 * * 1-5', 'Weekdays at 06:00'],
  ['0 6 * * 1', 'Mondays at 06:00'],
  ['0 6 1 * *', 'The first of each month'],
  ['', 'Custom'],
] as const;
const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

interface StepProps {
  settings: Settings;
  onChange(change: Settings): void;
  nameProblem: string | false;
  /** Whether a source has a time filter, which the job's zone bears on too. */
  timed: boolean;
}

function NextFires({ cron, timezone }: { cron: string; timezone: string }) {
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

/** A job that does not start by the clock keeps its trigger, which is edited in its job file. */
function OtherTrigger({ schedule, timezone }: { schedule: Settings['schedule']; timezone: string }) {
  const { after, onArrival } = schedule ?? {};
  const trigger = (after || onArrival) && toTrigger(after ? { after } : { onArrival });
  return <div className="fires">{trigger && <strong>{triggerInWords(trigger, timezone)}</strong>}</div>;
}

export function ScheduleStep({ settings, onChange, nameProblem, timed }: StepProps) {
  const { name = '', schedule, timezone = DEFAULTS.timezone } = settings;
  const setCron = (cron: string) => onChange({ schedule: { ...schedule, cron } });
  const stated = schedule?.cron;
  const cronProblem = stated !== undefined && checkCron(stated, 'UTC');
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
  return (
    <>
      <TextField
        label="Job name"
        value={name}
        onChange={(next) => onChange({ name: next })}
        problem={nameProblem}
        required
      />
      <Choice
        label="Frequency"
        value={schedule ? 'recurring' : 'once'}
        options={FREQUENCIES}
        onChange={(next) => onChange(next === 'once' ? { schedule: undefined } : recurring)}
      />
      {schedule && stated === undefined && <OtherTrigger schedule={schedule} timezone={timezone} />}
      {stated !== undefined && (
        <div className="row">
          <SelectField
            label="Repeat"
            value={PRESETS.find(([cron]) => cron === stated)?.[0] ?? ''}
            options={PRESETS}
            onChange={setCron}
          />
          <TextField
            label="Cron"
            className="code"
            value={stated}
            onChange={setCron}
            problem={cronProblem && `It ${cronProblem}.`}
          />
        </div>
      )}
      {(schedule || timed) && (
        <TextField
          label="Time zone"
          value={timezone}
          onChange={(next) => onChange({ timezone: next })}
          suggestions={ZONES}
          hint={timed && 'The time filters of the sources are read in this zone too.'}
          problem={!isZone(timezone) && 'It must be a zone such as Europe/Berlin or UTC.'}
        />
      )}
      {stated && !cronProblem && isZone(timezone) && <NextFires cron={stated} timezone={timezone} />}
      <div className="row">
        {amount('parallelism', 'Degree of parallelism', 'The most tasks at once.')}
        {amount('cores', 'Cores', 'The most threads, across all workers.')}
      </div>
    </>
  );
}
