import type { z } from 'zod';
import { TextField } from '../../controls/fields.tsx';

interface OptionalProps<T> {
  label: string;
  /** The key's part of the job's schema, which says what is wrong with a value. */
  schema: z.ZodType<T | undefined>;
  value: T | undefined;
  onChange(value: T | undefined): void;
  placeholder?: string;
  hint?: string;
  required?: boolean;
}

const WHOLE_NUMBER = /^\d{1,15}$/;

/** A key of the job that is left out while its field is empty. A wrong value stays in the field, and blocks the form. */
export function OptionalField<T extends string | number>({ schema, value, onChange, ...field }: OptionalProps<T>) {
  const issue = value === undefined ? undefined : schema.safeParse(value).error?.issues[0]?.message;

  function change(text: string): void {
    const isNumber = WHOLE_NUMBER.test(text) && !schema.safeParse(text).success;
    const next = isNumber ? Number(text) : text;
    onChange(text === '' ? undefined : (next as T));
  }

  return <TextField {...field} value={`${value ?? ''}`} onChange={change} problem={issue && inWords(issue)} />;
}

const inWords = (issue: string) => (issue.startsWith('must') ? `It ${issue}.` : `${issue}.`);
