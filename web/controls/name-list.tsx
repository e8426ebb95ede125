import { type KeyboardEvent, useId } from 'react';
import { findField } from '../../jobs/plan/column-lookup.ts';
import { listed } from '../../jobs/wording.ts';
import { Icon } from './icon.tsx';
import '../styles/name-list.css';

/** The columns or jobs to choose from. Unless they are `complete`, a name that they lack may be right all the same. */
export interface Names {
  all: string[];
  complete?: boolean;
}

export function goneFrom({ all, complete }: Names, chosen: readonly string[] = []): string[] {
  const named = all.map((name) => ({ name }));
  return complete ? chosen.filter((name) => findField(named, name) < 0) : [];
}

interface ListProps {
  label: string;
  names: Names;
  value: string[] | undefined;
  onChange(value: string[] | undefined): void;
  /** What the names stand for. */
  noun?: string;
  hint?: string;
  required?: boolean;
}

/** On a closed list an arrow key chooses the next option, which would add a name with every press. */
function openOnArrow(event: KeyboardEvent<HTMLSelectElement>): void {
  if (!event.key.startsWith('Arrow') || !('showPicker' in event.currentTarget)) return;
  event.preventDefault();
  event.currentTarget.showPicker();
}

/** Names in an order. One that no longer exists stays in sight, and blocks the form until it is taken out. */
export function NameList({ label, names, value = [], onChange, noun = 'column', hint, required }: ListProps) {
  const id = useId();
  const offered = names.all.filter((name) => !value.includes(name));
  const gone = goneFrom(names, value);
  const goneProblem = gone.length > 0 ? `There is no ${listed(gone)} any more. Take it out.` : '';
  const problem = required && value.length === 0 ? 'Choose at least one.' : goneProblem;

  function remove(name: string): void {
    const left = value.filter((each) => each !== name);
    onChange(left.length > 0 ? left : undefined);
    document.getElementById(id)?.focus();
  }

  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="name-list">
        {value.map((name) => (
          <button
            key={name}
            type="button"
            className={gone.includes(name) ? 'wrong' : undefined}
            aria-label={`Take ${name} out of ${label}`}
            onClick={() => remove(name)}
          >
            <span>{name}</span>
            <Icon name="close" />
          </button>
        ))}
        <select
          id={id}
          ref={(select) => select?.setCustomValidity(problem)}
          value=""
          onKeyDown={openOnArrow}
          onChange={(event) => onChange([...value, event.target.value])}
        >
          <option value="">Add a {noun}…</option>
          {offered.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <small className={goneProblem ? 'wrong' : 'muted'}>{goneProblem || hint}</small>
    </div>
  );
}
