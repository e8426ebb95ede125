import { type KeyboardEvent, useId } from 'react';
import { Icon } from '../../controls/icon.tsx';

interface ListProps {
  label: string;
  /** The entries that may still be added. */
  offered: string[];
  value: string[];
  onChange(value: string[] | undefined): void;
}

/** On a closed list an arrow key chooses the next option, which would add a column with every press. */
function openOnArrow(event: KeyboardEvent<HTMLSelectElement>): void {
  if (!event.key.startsWith('Arrow') || !('showPicker' in event.currentTarget)) return;
  event.preventDefault();
  event.currentTarget.showPicker();
}

/** Columns in an order, on one line. One that no longer exists stays in sight, to be taken out. */
export function ColumnList({ label, offered, value, onChange }: ListProps) {
  const id = useId();

  function remove(entry: string): void {
    const left = value.filter((each) => each !== entry);
    onChange(left.length > 0 ? left : undefined);
    document.getElementById(id)?.focus();
  }

  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="column-list">
        {value.map((entry) => (
          <button key={entry} type="button" aria-label={`Take ${entry} out of ${label}`} onClick={() => remove(entry)}>
            <span className="clipped">{entry}</span>
            <Icon name="close" />
          </button>
        ))}
        <select id={id} value="" onKeyDown={openOnArrow} onChange={(event) => onChange([...value, event.target.value])}>
          <option value="">Add a column…</option>
          {offered.map((entry) => (
            <option key={entry} value={entry}>
              {entry}
            </option>
          ))}
        </select>
      </div>
    </div>
  );
}
