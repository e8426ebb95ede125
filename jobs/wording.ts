import { distance } from 'fastest-levenshtein';

/** `1,234,567`. The first call of `toLocaleString` would add a tenth to the time of a small command. */
export const withCommas = (amount: number): string => String(amount).replace(/(?<!\..*)\B(?=(\d{3})+(\.|$))/g, ',');

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? noun : plural}`;
}

/** A user's value inside a message: in quotes, on one line and of bounded length. */
export function quoted(value: string, most = 80): string {
  return JSON.stringify(value.length > most ? `${value.slice(0, most)}…` : value);
}

export function listed(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  const wanted = name.toLowerCase();
  const [best] = known
    .map((candidate) => ({ candidate, apart: distance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.apart - b.apart);
  return best && best.apart <= Math.max(name.length > 2 ? 2 : 1, name.length / 2) ? best.candidate : undefined;
}

/** A closing sentence that offers the nearest known name or, when none is near, the names. */
export function suggestion(name: string, known: readonly string[]): string {
  const near = nearest(name, known);
  if (near !== undefined) return ` Did you mean ${quoted(near)}?`;
  return known.length > 0 ? ` Choose from ${listed(known, 25)}.` : '';
}

export function bytesInWords(bytes: number): string {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** step).toFixed(step === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][step]}`;
}

export function durationInWords(millis: number): string {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 60_000) return `${(millis / 1000).toFixed(1)} s`;
  const seconds = Math.round(millis / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** A word inside a command that a message offers for pasting. */
export const shellWord = (word: string): string =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
