import {
  type ColumnType,
  digitsOf,
  fitsInCell,
  isExact,
  isFloating,
  isNumeric,
  isTemporal,
  isTextual,
  isZoned,
  sameType,
} from '../../jobs/types/column-type.ts';
import { cellBranches, PLAIN_READING } from './cell-sql.ts';
import { rendered } from './render-sql.ts';
import {
  ALWAYS,
  alwaysFits,
  type Branches,
  branch,
  caseOf,
  cast,
  fitsOf,
  identifier,
  literal,
  tryCast,
} from './sql.ts';

/** Converts a typed value to another type. A value that would change meets no branch. */
export function convertBranches(sql: string, from: ColumnType, to: ColumnType, forced = false, depth = 0): Branches {
  const always = (value: string) => [branch(ALWAYS, value)];
  const absent = branch(`${sql} IS NULL`, cast('NULL', to));
  const checked = (fits: string, value = cast(sql, to)) => [branch(fits, value), absent];
  const comesBack = () => checked(`${tryCast(tryCast(sql, to), from)} = ${sql}`);

  if (sameType(from, to)) return always(cast(sql, to));
  if (from.kind === 'null') return [absent];
  if (to.kind === 'text')
    return from.kind === 'binary' && forced
      ? checked(`try(decode(${sql})) IS NOT NULL`, `decode(${sql})`)
      : always(rendered(sql, from));
  if (isExact(from) && isExact(to)) {
    const [a, b] = [digitsOf(from), digitsOf(to)];
    return to.kind === 'decimal' && a.whole <= b.whole && a.scale <= b.scale ? always(cast(sql, to)) : comesBack();
  }
  if (from.kind === 'float' && to.kind === 'double') return always(cast(sql, to));
  if (from.kind === 'integer' && isFloating(to)) return checked(`CAST(${cast(sql, to)} AS HUGEINT) = ${sql}`);
  if (from.kind === 'time' && to.kind === 'time' && from.zoned === to.zoned) return comesBack();
  if (isTemporal(from) && isTemporal(to)) {
    if (isZoned(from) === isZoned(to)) return comesBack();
    if (!forced || to.kind !== 'timestamp' || !to.zoned) return [absent];
    return convertBranches(sql, from, { ...to, zoned: false }).map((each) => branch(each.when, cast(each.then, to)));
  }
  if ((forced && (fitsInCell(from) || isTextual(from))) || (isNumeric(from) && isNumeric(to))) {
    return cellBranches(rendered(sql, from), { reading: PLAIN_READING, type: to, forced });
  }
  if (from.kind === 'text' && fitsInCell(to))
    return cellBranches(sql, { reading: { ...PLAIN_READING, open: ['number'] }, type: to });
  const inner = nestedConversion(sql, from, to, depth);
  if (!inner) return [absent];
  return inner.fits.length === 0
    ? always(cast(inner.value, to))
    : checked(inner.fits.join(' AND '), cast(inner.value, to));
}

/** Field by field and item by item: the engine's own cast of a struct drops the fields that it does not know. */
function nestedConversion(
  sql: string,
  from: ColumnType,
  to: ColumnType,
  depth: number,
): { value: string; fits: string[] } | undefined {
  const part = (of: string, a: ColumnType, b: ColumnType) => {
    const branches = convertBranches(of, a, b, false, depth + 1);
    return { value: caseOf(branches, 'NULL'), fits: alwaysFits(branches) ? [] : [fitsOf(branches)] };
  };
  const items = (list: string, a: ColumnType, b: ColumnType) => {
    const each = (body: string) => `list_transform(${list}, lambda e${depth}: ${body})`;
    const { value, fits } = part(`e${depth}`, a, b);
    return { value: each(value), fits: fits.map((test) => `NOT coalesce(list_contains(${each(test)}, false), false)`) };
  };
  if (from.kind === 'list' && to.kind === 'list') return items(sql, from.item, to.item);
  if (from.kind === 'map' && to.kind === 'map') {
    const [keys, values] = [
      items(`map_keys(${sql})`, from.key, to.key),
      items(`map_values(${sql})`, from.value, to.value),
    ];
    return { value: `map(${keys.value}, ${values.value})`, fits: [...keys.fits, ...values.fits] };
  }
  if (from.kind !== 'struct' || to.kind !== 'struct') return undefined;
  const fields = to.fields.map(({ name, type }) => {
    const own = from.fields.find((field) => field.name === name);
    const { value, fits } = own
      ? part(`struct_extract(${sql}, ${literal(name)})`, own.type, type)
      : { value: cast('NULL', type), fits: [] };
    return { value: `${identifier(name)} := ${value}`, fits };
  });
  return {
    value: `CASE WHEN ${sql} IS NOT NULL THEN struct_pack(${fields.map((field) => field.value).join(', ')}) END`,
    fits: fields.flatMap((field) => field.fits),
  };
}
