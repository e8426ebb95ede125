import { Info } from 'luxon';
import { useState } from 'react';
import { SelectField, TextField } from '../../controls/fields.tsx';
import { MONTH_DAYS, type Repeat } from './repeat.ts';

/** From Monday, whose number in cron is 1. */
const WEEKDAYS = Info.weekdays('short', { locale: 'en-US' });
const numberOf = (weekday: string) => (WEEKDAYS.indexOf(weekday) + 1) % WEEKDAYS.length;

const DAY_OPTIONS = MONTH_DAYS.map((day) => [day, day === 'L' ? 'The last' : day] as const);
const twoDigits = (amount: number) => String(amount).padStart(2, '0');
const MINUTE_OPTIONS = Array.from({ length: 60 }, (_, minute) => [`${minute}`, `:${twoDigits(minute)}`] as const);

interface ClockProps {
  repeat: Repeat;
  onChange(repeat: Repeat): void;
}

/** A half-filled field has no value. It stays as it is, and blocks the form. */
function TimeField({ repeat, onChange }: ClockProps) {
  const [text, setText] = useState(`${twoDigits(repeat.hour)}:${twoDigits(repeat.minute)}`);

  function change(next: string): void {
    const [hour, minute] = next.split(':').map(Number);
    setText(next);
    if (hour !== undefined && minute !== undefined) onChange({ ...repeat, hour, minute });
  }

  return <TextField label="Time" type="time" value={text} onChange={change} required />;
}

/** When within its hour, day or month a job runs. */
export function ClockFields({ repeat, onChange }: ClockProps) {
  if (repeat.every === 'quarter') return null;
  if (repeat.every === 'hour') {
    return (
      <SelectField
        label="Minute"
        value={`${repeat.minute}`}
        options={MINUTE_OPTIONS}
        onChange={(minute) => onChange({ ...repeat, minute: Number(minute) })}
      />
    );
  }
  return (
    <>
      {repeat.every === 'month' && (
        <SelectField
          label="Day of the month"
          value={repeat.monthDay}
          options={DAY_OPTIONS}
          onChange={(monthDay) => onChange({ ...repeat, monthDay })}
        />
      )}
      <TimeField repeat={repeat} onChange={onChange} />
    </>
  );
}

/** Cron cannot say "on no day", so that state is kept here, and blocks the form. */
export function WeekdayFields({ repeat, onChange }: ClockProps) {
  const [days, setDays] = useState(WEEKDAYS.filter((day) => repeat.weekdays.includes(numberOf(day))));

  function toggle(day: string): void {
    const next = days.includes(day) ? days.filter((each) => each !== day) : [...days, day];
    setDays(next);
    if (next.length > 0) onChange({ ...repeat, weekdays: next.map(numberOf) });
  }

  return (
    <fieldset className="field">
      <legend>Days</legend>
      <div className="weekdays">
        {WEEKDAYS.map((day) => (
          <label key={day} className="check">
            <input
              type="checkbox"
              ref={(input) => input?.setCustomValidity(days.length > 0 ? '' : 'Choose at least one.')}
              checked={days.includes(day)}
              onChange={() => toggle(day)}
            />
            {day}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
