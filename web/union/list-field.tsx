import { type ComponentProps, useState } from 'react';
import { TextField } from '../controls/fields.tsx';

interface ListProps extends Omit<ComponentProps<typeof TextField>, 'value' | 'onChange'> {
  values: string[];
  separator: string;
  onChange(values: string[]): void;
}

const split = (text: string, separator: string) => text.split(separator).flatMap((each) => each.trim() || []);

/** Several values in one field. What was typed stays as it is for as long as it stands for them. */
export function ListField({ values, separator, onChange, ...field }: ListProps) {
  const [typed, setTyped] = useState('');
  const isCurrent = JSON.stringify(split(typed, separator)) === JSON.stringify(values);
  function change(text: string): void {
    setTyped(text);
    onChange(split(text, separator));
  }
  return <TextField {...field} value={isCurrent ? typed : values.join(separator)} onChange={change} />;
}
