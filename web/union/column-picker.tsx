import { useState } from 'react';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { Check, matches, Search } from '../controls/fields.tsx';
import { useFirst } from '../controls/show-more.tsx';

type Picked = Pick<Source, 'columns' | 'exclude'>;

interface PickerProps {
  all: { name: string; type: string }[];
  picked: Picked;
  onChange(picked: Picked): void;
}

/** Unticking from "all" writes `exclude`, so that a column which turns up later is still taken. */
export function ColumnPicker({ all, picked: { columns, exclude = [] }, onChange }: PickerProps) {
  const [search, setSearch] = useState('');
  const [shown, more] = useFirst(all.filter(({ name }) => matches(name, search)));
  const isPicked = (name: string) => columns?.includes(name) ?? !exclude.includes(name);
  const amount = all.filter(({ name }) => isPicked(name)).length;
  function toggle(name: string): void {
    const list = columns ?? exclude;
    const next = list.includes(name) ? list.filter((each) => each !== name) : [...list, name];
    onChange(columns ? { columns: next } : { exclude: next.length > 0 ? next : undefined });
  }
  return (
    <fieldset className="field">
      <legend>
        Select columns <span className="muted">{`${amount} of ${all.length}`}</span>
      </legend>
      {all.length > 12 && <Search label="Find a column" value={search} onChange={setSearch} />}
      <div className="picker with-all">
        <Check
          label="All columns"
          value={amount === all.length}
          onChange={(on) => onChange({ columns: on ? undefined : [], exclude: undefined })}
        />
        {shown.map(({ name, type }) => (
          <Check key={name} label={name} hint={type} value={isPicked(name)} onChange={() => toggle(name)} />
        ))}
        {more}
      </div>
    </fieldset>
  );
}
