import { styleText } from 'node:util';

/** Text from data, with the characters that would steer a terminal spelt out. */
export const printable = (text: string): string =>
  text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

type Style = Parameters<typeof styleText>[0];

function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

/** A result, on standard output. */
export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);
export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

/** Anything else, on standard error. */
export function tell(text: string, label?: 'notice' | 'error' | 'conflict'): void {
  const lead = label ? `${styled(label === 'notice' ? 'yellow' : 'red', `${label}:`)} ` : '';
  const lines = printable(text).split('\n');
  process.stderr.write(lines.map((line) => `${lead}${line}\n`).join(''));
}

export interface JsonFlag {
  json?: boolean;
}

/** Prints a value as JSON if that was asked for, and otherwise for people. */
export function present<T>(value: T, { json }: JsonFlag, forPeople: (value: T) => string): void {
  if (json) printJson(value);
  else print(forPeople(value));
}
