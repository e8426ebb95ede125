import { useState } from 'react';
import { unique } from '../../../jobs/collections.ts';
import { findField } from '../../../jobs/plan/column-lookup.ts';
import { listed } from '../../../jobs/wording.ts';
import { matches, Search } from '../../controls/fields.tsx';
import { useFirst } from '../../controls/show-more.tsx';

const FIRST_NAMES = 12;

/** The columns or jobs to choose from. Unless they are `complete`, a name that they lack may be right all the same. */
export interface Names {
  all: string[];
  complete: boolean;
}

export function goneFrom({ all, complete }: Names, chosen: readonly string[] = []): string[] {
  const named = all.map((name) => ({ name }));
  return complete ? chosen.filter((name) => findField(named, name) < 0) : [];
}

interface ListProps {
  label: string;
  names: Names;
  value: string[] | undefined;
  /** In the order in which they were ticked. */
  onChange(value: string[] | undefined): void;
  hint?: string;
  required?: boolean;
}

/** Several names. One that is chosen is always shown, also when it no longer exists. */
export function NameList({ label, names, value = [], onChange, hint, required }: ListProps) {
  const [search, setSearch] = useState('');
  const [first, more] = useFirst(
    names.all.filter((name) => matches(name, search)),
    FIRST_NAMES,
  );
  const gone = goneFrom(names, value);
  const shown = unique([...first, ...value]);
  const goneProblem = gone.length > 0 ? `There is no ${listed(gone)} any more. Untick it.` : '';
  const problem = required && value.length === 0 ? 'Choose at least one.' : goneProblem;

  function toggle(name: string): void {
    const next = value.includes(name) ? value.filter((each) => each !== name) : [...value, name];
    onChange(next.length > 0 ? next : undefined);
  }

  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {names.all.length > FIRST_NAMES && <Search label={`Find for ${label}`} value={search} onChange={setSearch} />}
      <div className="chips">
        {shown.map((name) => (
          <label key={name} className={gone.includes(name) ? 'check wrong' : 'check'}>
            <input
              type="checkbox"
              ref={(input) => input?.setCustomValidity(name === (gone[0] ?? shown[0]) ? problem : '')}
              checked={value.includes(name)}
              onChange={() => toggle(name)}
            />
            {name}
          </label>
        ))}
        {more}
      </div>
      <small className={goneProblem ? 'wrong' : 'muted'}>{goneProblem || hint}</small>
    </fieldset>
  );
}
