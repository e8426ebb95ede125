import type { AdvisedKey } from '../fixes.ts';

// Reading and changing one key of a job, or of one of its sources, however deep it lies.

export const pathOf = (key: AdvisedKey): string[] => (key === 'job.name' ? ['name'] : key.split('.'));

export const entryOf = (section: unknown, key: string): unknown => new Map(Object.entries(section ?? {})).get(key);

export const valueAt = (owner: object, key: AdvisedKey): unknown => pathOf(key).reduce<unknown>(entryOf, owner);

function update(section: unknown, [key, ...deeper]: string[], change: (old: unknown) => unknown): unknown {
  if (key === undefined) return change(section);
  const changed = { ...(section as object), [key]: update(entryOf(section, key), deeper, change) };
  const entries = Object.entries(changed).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The job or source with the value at a path changed. A section that this leaves empty is left out. */
export const updated = <T>(owner: T, path: string[], change: (old: unknown) => unknown): T =>
  (update(owner, path, change) ?? {}) as T;

/** An entry of `orderBy` may have a direction after the name. */
const DIRECTION = /\s+(asc|desc)$/i;
const isFor = (column: string, entry: string) => entry === column || entry.replace(DIRECTION, '') === column;

/** Whether a key's value is this column's name, lists it, or has an entry for it. */
export function namesColumn(value: unknown, column: string): boolean {
  if (Array.isArray(value)) return value.some((entry) => isFor(column, entry));
  return typeof value === 'object' ? entryOf(value, column) !== undefined : value === column;
}

export function withoutColumn(value: unknown, column: string): unknown {
  if (!namesColumn(value, column)) return value;
  if (typeof value !== 'object') return undefined;
  if (!Array.isArray(value)) return update(value, [column], () => undefined);
  const left = value.filter((entry) => !isFor(column, entry));
  return left.length > 0 ? left : undefined;
}

/** Where the value names both columns, what it says of `to` holds. */
export function withColumnRenamed(value: unknown, from: string, to: string): unknown {
  if (from === to || !namesColumn(value, from)) return value;
  if (namesColumn(value, to)) return withoutColumn(value, from);
  if (typeof value !== 'object') return to;
  if (Array.isArray(value)) return value.map((entry) => (isFor(from, entry) ? to + entry.slice(from.length) : entry));
  return Object.fromEntries(Object.entries(value ?? {}).map(([name, entry]) => [name === from ? to : name, entry]));
}
