import { sum } from '../collections.ts';
import type { Value } from './value.ts';

/** How many times over `replace` is taken to lengthen a text, when what it puts in is not a constant. */
const UNKNOWN_GROWTH = 100;

/**
 * How much there is to compute for some values, once each added column stands in full wherever it is used. Every entry
 * of `add` can double that, and every `replace` can multiply the length of a text.
 */
export function sizeOf(values: readonly Value[], known = new Map<Value, number>()): number {
  return sum(values, (value) => {
    const size = known.get(value) ?? ownSize(value, known);
    known.set(value, size);
    return size;
  });
}

function ownSize(value: Value, known: Map<Value, number>): number {
  if (value.kind === 'convert') return 1 + sizeOf([value.value], known);
  if (value.kind !== 'call') return 1;
  const [text, from, to] = value.args;
  const size = 1 + sizeOf(value.args, known);
  if (value.name !== 'replace' || !text || !from || !to) return size;
  const lengthOf = (each: Value) => (each.kind === 'constant' ? (each.text?.length ?? 0) : undefined);
  const growth = (lengthOf(to) ?? UNKNOWN_GROWTH) / (lengthOf(from) || 1);
  return size + sizeOf([text], known) * Math.max(0, growth - 1);
}
