import { ofConstant } from '../expressions/proof.ts';
import type { Column } from '../types/column-type.ts';
import { partitionValueOf } from './partition-values.ts';
import type { Part } from './version.ts';

const utf8 = new TextEncoder();

/** Text is ordered by its UTF-8 bytes, as in Parquet's statistics. */
function isBelow(a: string, b: string, { type }: Column): boolean {
  if (type.kind !== 'text') return BigInt(a) < BigInt(b);
  const [first, second] = [utf8.encode(a), utf8.encode(b)];
  const at = second.findIndex((byte, place) => byte !== first[place]);
  return at >= 0 && (first[at] ?? -1) < (second[at] ?? -1);
}

function boundsOf(
  { bounds = {}, partitionValues }: Part,
  { name, type }: Column,
): NonNullable<Part['bounds']>[string] | undefined {
  const value = partitionValueOf(partitionValues, name);
  if (typeof value !== 'string') return Object.hasOwn(bounds, name) ? bounds[name] : undefined;
  const stored = type.kind === 'text' ? value : ofConstant(value, type).min?.toString();
  return stored === undefined ? undefined : [stored, stored];
}

/** False only if the bounds of two parts with the same columns show that no key is in both. */
export function mayShareKeys(a: Part, b: Part, key: Column[]): boolean {
  return key.every((column) => {
    const [ours, theirs] = [boundsOf(a, column), boundsOf(b, column)];
    if (!ours || !theirs) return true;
    return !isBelow(ours[1], theirs[0], column) && !isBelow(theirs[1], ours[0], column);
  });
}
