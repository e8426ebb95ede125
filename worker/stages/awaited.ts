import { must } from '../../jobs/errors.ts';
import { convert, substitute, type Value } from '../../jobs/expressions/value.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import type { LeftPiece } from '../planning/left-piece.ts';
import type { PartChoice } from './stages.ts';
import type { Unit } from './units.ts';

// A stage may leave pieces for later ones to read. The units that stand for them become pieces once it has run.

/** By stage, and then by the place that an awaiting unit names. Nothing, where no row is left. */
export type LeftPieces = (LeftPiece | undefined)[][];

/** A feed of an operation's result, as a feed of the piece that the rows lie in. */
export function feedOver(feed: Feed, values: Value[]): Feed {
  const inlined = (value: Value) =>
    substitute(value, ({ column, type, name }) => convert(must(values[column]), type, name));
  return {
    origin: { kind: 'source', index: COUNTED },
    values: feed.values.map(inlined),
    filters: feed.filters.map(inlined),
    checks: [],
    keys: feed.keys?.map((key) => ({ ...key, value: inlined(key.value) })),
  };
}

export function withPieces(units: Unit[], left: LeftPieces): Unit[] {
  // Neighbours with the very same feed are read as one stream.
  let last: { outer: Feed; values: Value[]; feed: Feed } | undefined;
  return units.flatMap((unit): Unit[] => {
    if ('operation' in unit && 'units' in unit.input)
      return [{ ...unit, input: { ...unit.input, units: withPieces(unit.input.units, left) } }];
    if (!('awaits' in unit)) return [unit];
    const { awaits, feed: outer, ...rest } = unit;
    const found = must(left[awaits.stage])[awaits.place];
    if (!found) return [];
    const { piece, values } = found;
    if (last?.outer !== outer || last.values !== values) last = { outer, values, feed: feedOver(outer, values) };
    return [{ ...rest, feed: last.feed, piece, badRows: 'fail' }];
  });
}

/** A task that has no rows left is dropped, unless it is the only one: an empty result is a part too. */
export function choicesWithPieces(choices: PartChoice[], left: LeftPieces): PartChoice[] {
  const all = choices.map((choice) =>
    'part' in choice ? choice : { ...choice, units: withPieces(choice.units, left) },
  );
  const tasks = all.filter((choice) => 'units' in choice);
  const filled = tasks.filter(({ units }) => units.length > 0);
  const staying = new Set<PartChoice>(filled.length > 0 ? filled : tasks.slice(0, 1));
  return all.filter((choice) => 'part' in choice || staying.has(choice));
}
