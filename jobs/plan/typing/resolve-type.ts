import type { NumberFacts } from '../../cells/number-values.ts';
import { widest } from '../../cells/number-values.ts';
import type { Profile, Sign } from '../../cells/profile.ts';
import {
  BOOLEAN,
  type ColumnType,
  DATE,
  DOUBLE,
  decimalType,
  digitsOf,
  INTEGER,
  isExact,
  isFloating,
  isNumeric,
  isTemporal,
  isZoned,
  MOST_DIGITS,
  NULL,
  TEXT,
} from '../../types/column-type.ts';
import { mergeTypes } from '../../types/merge-types.ts';
import type { Cells, Observation, Reason, Resolution } from './observations.ts';
import { roundedId } from './rounded-ids.ts';

/** Only a column with this many places after the point can be one of printed doubles. */
const PRINTED_SCALE = 16;

export const FAMILIES = ['boolean', 'number', 'date'] as const satisfies Sign[];
type Family = (typeof FAMILIES)[number];

export function familyOf(type: ColumnType): Family | undefined {
  if (isNumeric(type)) return 'number';
  if (isTemporal(type)) return 'date';
  return type.kind === 'boolean' ? 'boolean' : undefined;
}

/** The one type for a column, from all that its files show. */
export function resolveType(observations: readonly Observation[]): Resolution {
  const cells = observations.filter((observation) => observation.kind === 'cells');
  const stated = observations.filter((each) => each.kind !== 'cells').filter(({ type }) => type.kind !== 'null');
  const earlier = stated.filter((each) => each.kind === 'inferred');
  const declared = stated.filter((each) => each.kind === 'declared' && !each.empty);
  const binding = [...declared, ...earlier.filter((observation) => observation.isLiteral)];
  if (binding.length === 0) {
    const resolution = infer(cells, earlier);
    if (resolution.type.kind !== 'null') return resolution;
    const empties = observations.flatMap((observation) => (observation.kind === 'declared' ? [observation.type] : []));
    return { type: mergeTypes(empties) ?? NULL, inferred: true };
  }

  const base = mergeTypes(declared.map((observation) => observation.type));
  const clash = { type: TEXT, inferred: false, clash: [...declared, ...earlier] };
  if (declared.length > 0 && !base) return clash;
  const own = infer([], earlier);
  const loose = base?.kind === 'text' && !earlier.some((observation) => observation.isLiteral);
  if (base && !loose && !mergeWithInferred(base, own)) return clash;
  const all = infer(cells, earlier, base?.kind === 'decimal');
  if (base) return { type: mergeWithInferred(base, all) ?? mergeWithInferred(base, own) ?? base, inferred: false };
  return { type: familyOf(all.type) === familyOf(own.type) ? all.type : own.type, inferred: false };
}

/** Its first cell of text is one such as `+1.5`, or `1.5` where the mark is said to be a comma. */
const startsAsFraction = ({ signs: { text, point, comma } }: Profile) =>
  text !== undefined && [point?.value, comma?.value].includes(text.value);

/** JSON says itself that a value is a number or a boolean, so even one that turns into text is worth a word. */
const hasJsonLiterals = ({ kinds, signs }: Profile) => kinds !== undefined && Boolean(signs.number ?? signs.boolean);

interface Inference extends Resolution {
  numbers?: NumberFacts | undefined;
}

/** The type that holds both declared and inferred values. Inferred numbers count by their real digits. */
function mergeWithInferred(declared: ColumnType, { type, numbers }: Inference): ColumnType | undefined {
  if (isFloating(declared) && isNumeric(type)) return DOUBLE;
  if (!numbers || !isExact(declared) || !isExact(type) || (declared.kind === 'integer' && type.kind === 'integer')) {
    return mergeTypes([declared, type]);
  }
  return mergeTypes([declared, decimalType(numbers.whole + numbers.scale, numbers.scale)]);
}

function infer(
  cells: readonly Cells[],
  earlier: readonly Extract<Observation, { kind: 'inferred' }>[],
  exact = false,
): Inference {
  const shown = (sign: Sign) => {
    const observation = cells.find(({ profile }) => profile.signs[sign]);
    const example = observation?.profile.signs[sign];
    return observation && example ? ({ kind: 'value', observation, example } as const) : undefined;
  };
  const lookedTyped =
    earlier.some(({ type }) => type.kind !== 'text') ||
    cells.some(({ profile }) => (profile.typed > 0 && profile.typed >= profile.untyped) || startsAsFraction(profile)) ||
    cells.some(({ profile }) => hasJsonLiterals(profile));
  const text = (reason?: Reason): Inference => ({
    type: TEXT,
    inferred: true,
    reason: lookedTyped ? reason : undefined,
  });
  if (earlier.some(({ type }) => type.kind === 'text')) {
    const date = shown('text') ? undefined : shown('date');
    return text(date && { ...date, kind: 'earlier' });
  }
  if (shown('text')) return text(shown('text'));

  const [family, other] = [...new Set([...earlier.map(({ type }) => familyOf(type)), ...familiesInOrder(cells)])];
  if (!family) return shown('nullWord') ? text() : { type: NULL, inferred: true };
  if (other) return text(shown(other));
  const doubted = cells.find((observation) => observation.doubt);
  if (doubted?.doubt) return text({ kind: 'doubt', observation: doubted, ...doubted.doubt });
  if (family === 'boolean') return { type: BOOLEAN, inferred: true };

  if (family === 'date') {
    const zoned = Boolean(shown('zoned')) || earlier.some(({ type }) => isZoned(type));
    const unzoned = Boolean(shown('unzoned')) || earlier.some(({ type }) => !isZoned(type));
    if (zoned && unzoned) return text(shown('unzoned') ?? shown('zoned'));
    const nanos = shown('nanos') || earlier.some(({ type }) => 'unit' in type && type.unit === 'ns');
    if (nanos && shown('far')) return text(shown('far'));
    const timed = shown('timed') || earlier.some(({ type }) => type.kind === 'timestamp');
    return { type: timed ? { kind: 'timestamp', unit: nanos ? 'ns' : 'us', zoned } : DATE, inferred: true };
  }

  if (earlier.length === 0 && !shown('plainNumber')) return { type: TEXT, inferred: true };
  // `(3)` or `12-` among whole numbers is more likely a note or a code than an amount.
  const isAmount =
    earlier.length > 0 || (['point', 'comma', 'pointOrGroup', 'commaOrGroup', 'grouped'] as const).some(shown);
  if (shown('accounting') && !isAmount) return text(shown('accounting'));
  const rounded = earlier.every(({ type }) => isExact(type) && digitsOf(type).scale === 0) && roundedId(cells);
  if (rounded) return text({ kind: 'rounded', ...rounded });
  const numbers = [
    ...cells.map(({ profile, reading }) => profile.numbers[reading.mark ?? '.']).filter((facts) => facts !== undefined),
    ...earlier.map(({ type, whole }): NumberFacts => {
      const digits = { ...digitsOf(type), ...(whole === undefined ? {} : { whole }) };
      return { ...digits, wide: type.kind === 'decimal', inexact: false };
    }),
  ].reduce(widest, { whole: 0, scale: 0, wide: false, inexact: false });
  const digits = numbers.whole + numbers.scale;
  const floating = shown('notFinite') || earlier.some(({ type }) => isFloating(type));
  // Doubles that a program has printed in full become doubles again, and each gives back the digits that it came with.
  const mayBeDoubles = numbers.scale >= PRINTED_SCALE && !numbers.inexact && earlier.length === 0 && !exact;
  if (mayBeDoubles && shown('printedDouble')) return { type: DOUBLE, inferred: true };
  if (!floating && digits <= MOST_DIGITS) {
    // Two widths only, so that the type follows from the values and not from which were seen first.
    const type =
      numbers.scale === 0 && !numbers.wide ? INTEGER : decimalType(digits <= 18 ? 18 : MOST_DIGITS, numbers.scale);
    return { type, inferred: true, numbers, open: mayBeDoubles };
  }
  if ((floating || shown('exponent')) && !numbers.inexact) return { type: DOUBLE, inferred: true };
  return text(shown('notFinite') ?? shown('long'));
}

/** The families that the cells show, in the order of their first cells. */
function familiesInOrder(cells: readonly Cells[]): Family[] {
  const families = new Set<Family>();
  for (const { profile } of cells) {
    for (const sign in profile.signs) {
      const family = FAMILIES.find((each) => each === sign);
      if (family) families.add(family);
    }
  }
  return [...families];
}
