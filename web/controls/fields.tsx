import { type InputHTMLAttributes, type ReactNode, useId } from 'react';

interface FieldProps<T> {
  label: string;
  value: T;
  onChange(value: T): void;
  hint?: ReactNode;
}

interface TextProps extends FieldProps<string>, Omit<InputHTMLAttributes<HTMLInputElement>, 'value' | 'onChange'> {
  suggestions?: readonly string[];
  /** What is wrong with the value. It keeps the form from being submitted. */
  problem?: string | false | undefined;
}

export function TextField({ label, onChange, hint, suggestions, problem, ...input }: TextProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        ref={(element) => element?.setCustomValidity(problem || '')}
        list={suggestions && `${id}-list`}
        aria-invalid={Boolean(problem)}
        aria-describedby={`${id}-hint`}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
      <small id={`${id}-hint`} className={problem ? 'wrong' : 'muted'}>
        {problem || hint}
      </small>
    </div>
  );
}

type Options<T> = readonly (readonly [value: T, label: string, about?: string])[];

export const plainOptions = <T extends string>(values: readonly T[]): Options<T> => values.map((each) => [each, each]);

interface SelectProps<T> extends FieldProps<T>, Pick<TextProps, 'problem' | 'required'> {
  options: Options<T>;
}

/** A value that is not among the options, as a job file may hold, is offered too. */
export function SelectField<T extends string>(props: SelectProps<T>) {
  const { label, value, onChange, hint, options, required, problem } = props;
  const id = useId();
  const all = options.some(([each]) => each === value) ? options : [[value, value] as const, ...options];
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        ref={(element) => element?.setCustomValidity(problem || '')}
        aria-invalid={Boolean(problem)}
        value={value}
        required={required}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {all.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
      <small className={problem ? 'wrong' : 'muted'}>{problem || hint}</small>
    </div>
  );
}

/** Radio buttons: a row of segments or, when the options are explained, a list of cards. */
export function Choice<T extends string>({ label, value, onChange, options }: FieldProps<T> & { options: Options<T> }) {
  const name = useId();
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className={options[0]?.[2] ? 'choice-cards' : 'segments'}>
        {options.map(([each, text, about]) => (
          <label key={each}>
            <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
            <span>
              {text}
              {about && <small className="muted">{about}</small>}
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function Check({ label, value, onChange, hint }: FieldProps<boolean>) {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
      {hint && <small className="muted">{hint}</small>}
    </label>
  );
}

export function Search({ label, value, onChange }: FieldProps<string>) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

export const matches = (text: string, search: string): boolean =>
  text.toLowerCase().includes(search.trim().toLowerCase());
