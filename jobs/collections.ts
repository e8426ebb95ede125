/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function most<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((largest, item) => Math.max(largest, amountOf(item)), 0);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Orders by code unit, so that no result depends on the host's locale. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The one thing that all of these are, if there is one. */
export function only<T>(items: readonly T[]): T | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}

/** The first item of each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}
