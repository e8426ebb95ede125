import { cleanName } from '../cells/column-names.ts';
import { groupBy } from '../collections.ts';

interface Named {
  name: string;
  aliases?: readonly string[] | undefined;
}

/** The place of the exact name, or else of an alias, or else, when only one fits, of the name in another letter case. */
export function findField(columns: readonly Named[], name: string): number {
  const clean = cleanName(name);
  const exact = columns.findIndex((column) => column.name === name || column.name === clean);
  if (exact >= 0) return exact;
  const aliased = columns.findIndex((column) => column.aliases?.includes(name));
  if (aliased >= 0) return aliased;
  const alike = columns.flatMap((column, at) => (column.name.toLowerCase() === clean.toLowerCase() ? [at] : []));
  return alike.length === 1 ? (alike[0] ?? -1) : -1;
}

export function findColumn<C extends Named>(columns: readonly C[], name: string): C | undefined {
  return columns[findField(columns, name)];
}

/** Names that differ in letter case or in invisible characters are one column, unless some list has both. */
export function columnKeys(lists: string[][]): (name: string) => string {
  // The same few names come again in every file.
  const looseKeys = new Map<string, string>();
  const looseKey = (name: string) => {
    const key = looseKeys.get(name) ?? cleanName(name).toLowerCase();
    looseKeys.set(name, key);
    return key;
  };
  const apart = new Set<string>();
  for (const names of lists) {
    for (const [key, group] of groupBy(new Set(names), looseKey)) if (group.length > 1) apart.add(key);
  }
  return (name) => (apart.has(looseKey(name)) ? name : looseKey(name));
}
