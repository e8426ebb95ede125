import { unique } from '../../jobs/collections.ts';
import { Choice, plainOptions, SelectField, TextField } from '../controls/fields.tsx';
import { BROWSER_ZONE } from '../controls/wording.ts';
import { DateFormatField } from './csv-fields.tsx';
import { faultOf, type Time } from './date-range.ts';
import { type Card, withCard, withEntry } from './draft.ts';
import { edit, editSettings, editSource } from './editor.ts';
import { RangeFields } from './range-fields.tsx';
import { type Column, holdsTimes, withTime } from './time-column.ts';

const KINDS = [
  ['all', 'All'],
  ['range', 'Date range'],
  ['interval', 'Time interval'],
] as const;

const UNITS = [
  ['m', 'minutes'],
  ['h', 'hours'],
  ['d', 'days'],
  ['w', 'weeks'],
  ['mo', 'months'],
  ['y', 'years'],
  ['period', 'period of the schedule'],
] as const;

const READINGS = [
  ['date', 'Dates'],
  ['timestamp', 'Times'],
  ['timestamptz', 'Times with a zone'],
] as const;

interface IntervalProps {
  last: string;
  problem: string | undefined;
  onChange(last: string): void;
}

function Interval({ last, problem, onChange }: IntervalProps) {
  const [, amount = '', unit = ''] = /^(.*?)(period|mo|[smhdwy])$/.exec(last) ?? [];
  return (
    <div className="row">
      {unit !== 'period' && (
        <TextField
          label="The last"
          type="number"
          min={1}
          max={99_999}
          value={amount}
          onChange={(next) => onChange(next + unit)}
          problem={problem}
        />
      )}
      <SelectField<string>
        label="Unit"
        value={unit}
        options={UNITS}
        onChange={(next) => onChange(next === 'period' ? next : (amount || '1') + next)}
        hint={unit === 'period' && 'Each run takes the time since the run before it. The job must be recurring.'}
      />
    </div>
  );
}

/** For a time column that the source gives its type. */
function TextReading({ card, column, type }: { card: Card; column: string; type: string }) {
  const { types, csv } = card.source;
  return (
    <div className="grid">
      <SelectField<string>
        label="Read its text as"
        value={type}
        options={READINGS}
        onChange={(next) => editSource(card.id, { types: withEntry(types, column, next) })}
        hint="Also in the result."
      />
      <DateFormatField label="Written as" csv={csv} onChange={(next) => editSource(card.id, { csv: next })} />
    </div>
  );
}

function kindOf(time: Time | undefined) {
  if (!time) return 'all';
  return time.last === undefined ? 'range' : 'interval';
}

/** `columns` are all that the source has, also those that it leaves out. */
export function TimeFields({ card, columns, zone }: { card: Card; columns: Column[]; zone: string }) {
  const { time, types = {}, rows, sources } = card.source;
  const set = (next: Time | undefined) => edit((draft) => withCard(draft, card.id, withTime(card, next, columns)));
  const dated = columns.filter(holdsTimes);
  const column = time ? time.column : dated[0]?.name;
  const type = columns.find(({ name }) => name === column)?.type;
  const declared = column !== undefined && Object.hasOwn(types, column) && types[column];
  const starts = { all: undefined, range: { column }, interval: { column, last: '30d' } };
  const places = [
    ['', rows || sources ? 'Choose a column' : "The date in each file's path"] as const,
    ...dated.map(({ name }) => [name, `Column ${name}`] as const),
    ...columns.filter((each) => each.type === 'text').map(({ name }) => [name, `Text in column ${name}`] as const),
  ];
  return (
    <>
      <Choice label="Select data by" value={kindOf(time)} options={KINDS} onChange={(kind) => set(starts[kind])} />
      {time && (
        <SelectField
          label="Take the time from"
          value={column ?? ''}
          options={places}
          onChange={(next) => set({ ...time, column: next || undefined })}
          hint={column === undefined && 'Such as 2026/03/14, dt=2026-03-14 or 20260314.'}
        />
      )}
      {declared && time && <TextReading card={card} column={column} type={declared} />}
      {time && time.last === undefined && (
        <RangeFields time={time} onChange={set} hasClock={type !== 'date'} zone={zone} />
      )}
      {time?.last !== undefined && (
        <Interval last={time.last} problem={faultOf(time, zone)?.words} onChange={(last) => set({ ...time, last })} />
      )}
      {time && (time.last !== undefined || type?.startsWith('timestamptz')) && (
        <SelectField
          label="Days and times are those of"
          value={zone}
          options={plainOptions(unique(['UTC', BROWSER_ZONE]))}
          onChange={(timezone) => editSettings({ timezone })}
          hint="This zone holds for the whole job, and for its schedule."
        />
      )}
    </>
  );
}
