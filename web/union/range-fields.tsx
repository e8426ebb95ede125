import { type KeyboardEvent, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { Check, TextField } from '../controls/fields.tsx';
import { type Bound, boundOf, type End, faultOf, HALF_FILLED, rangeInWords, type Time, textOf } from './date-range.ts';

const ENDS = [
  ['from', 'Start'],
  ['before', 'End'],
] as const;

interface PartProps {
  label: string;
  type: 'date' | 'time';
  value: string;
  isWrong: boolean;
  onChange(value: string): void;
}

/** A half-filled field has the value of an empty one, and tells of no change. Only its validity gives it away. */
function PartField({ value, isWrong, onChange, ...field }: PartProps) {
  const typedInto = useRef<HTMLInputElement>(null);
  // React sees nothing to do when a half-filled field is to be empty, as after an undo.
  useEffect(() => {
    if (value === '' && typedInto.current) typedInto.current.value = '';
  }, [value]);

  function read({ currentTarget: input }: SyntheticEvent<HTMLInputElement>): void {
    typedInto.current = input;
    onChange(input.validity.badInput ? HALF_FILLED : input.value);
  }

  function onKeyUp(event: KeyboardEvent<HTMLInputElement>): void {
    const isErased = ['Backspace', 'Delete'].includes(event.key);
    if (isErased || event.currentTarget.validity.badInput) read(event);
  }
  return (
    <TextField
      {...field}
      value={value === HALF_FILLED ? '' : value}
      max={field.type === 'date' ? '9998-12-31' : undefined}
      step={field.type === 'time' && value.length > 'HH:mm'.length ? 'any' : undefined}
      aria-invalid={isWrong}
      // The input event has the element, and `read` needs its validity.
      onChange={() => {}}
      onInput={read}
      onKeyUp={onKeyUp}
      onBlur={(event) => event.currentTarget.validity.badInput && read(event)}
    />
  );
}

interface RangeProps {
  time: Time;
  onChange(time: Time): void;
  /** What is filtered has times of day. */
  hasClock: boolean;
  zone: string;
}

/** The date and the time of day have a field each, because a calendar for both fills in the present time. */
export function RangeFields({ time, onChange, hasClock, zone }: RangeProps) {
  const bounds = { from: boundOf(time.from, 'from', zone), before: boundOf(time.before, 'before', zone) };
  const [wantsClock, setWantsClock] = useState(false);
  const showsClock = (hasClock && wantsClock) || Boolean(bounds.from.clock || bounds.before.clock);
  const fault = faultOf(time, zone);
  const set = (end: End, change: Partial<Bound>) =>
    onChange({ ...time, [end]: textOf({ ...bounds[end], ...change }, end) });

  function setClockShown(shown: boolean): void {
    setWantsClock(shown);
    const dayOf = (end: End) => textOf({ ...bounds[end], clock: '' }, end);
    if (!shown) onChange({ ...time, from: dayOf('from'), before: dayOf('before') });
  }

  const part = (end: End, label: string, key: keyof Bound) => (
    <PartField
      key={`${end} ${key}`}
      label={label}
      type={key === 'date' ? 'date' : 'time'}
      value={bounds[end][key]}
      isWrong={fault?.at === end && time[end] !== undefined}
      onChange={(value) => set(end, { [key]: value })}
    />
  );
  return (
    <div className="range">
      <div className="grid">
        {ENDS.flatMap(([end, label]) => [
          part(end, `${label} date`, 'date'),
          showsClock && part(end, `${label} time`, 'clock'),
        ])}
      </div>
      <div className="row centred">
        <small role="status" className={fault ? 'grow wrong' : 'grow'}>
          {fault?.words ?? rangeInWords(time, zone)}
        </small>
        {fault && time[fault.at] !== undefined && (
          <button type="button" className="small" onClick={() => onChange({ ...time, [fault.at]: undefined })}>
            Clear it
          </button>
        )}
      </div>
      {(hasClock || showsClock) && <Check label="Set times of day" value={showsClock} onChange={setClockShown} />}
    </div>
  );
}
