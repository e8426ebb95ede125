import { MOST_BOUNDED_COLUMNS, type Part } from '../../jobs/records/version.ts';
import { type Column, type ColumnType, digitsOf, isExact, isZoned } from '../../jobs/types/column-type.ts';

// A reader skips a file by its bounds, so a wrong one loses rows. So does a missing one: the deltalake package takes it
// for null, and a missing count of nulls for none. The table therefore names the columns that have statistics, and a
// file has them either for all of those or for none.

type Side = 'least' | 'greatest';

const DAY_MILLIS = 86_400_000;
const BOUNDED_KINDS = ['integer', 'decimal', 'date', 'timestamp'];
/** Readers disagree on how the table's list of columns quotes any other name. */
const PLAIN_NAME = /^[A-Za-z_]\w*$/;

/** With all its digits, which a JavaScript number would not keep. */
function decimalOf(stored: string, scale: number): string {
  if (scale === 0) return stored;
  const sign = stored.startsWith('-') ? '-' : '';
  const digits = stored.slice(sign.length).padStart(scale + 1, '0');
  return `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** In UTC, for the years that every reader can spell. */
function timeOf(millis: number): string | undefined {
  const time = new Date(millis);
  const year = time.getUTCFullYear();
  return year >= 1 && year <= 9999 ? time.toISOString() : undefined;
}

/** Bounds are stated in milliseconds, so they are rounded outwards. */
function millisOf(micros: bigint, side: Side): number {
  const past = ((micros % 1000n) + 1000n) % 1000n;
  const floor = Number((micros - past) / 1000n);
  return side === 'greatest' && past > 0n ? floor + 1 : floor;
}

/** As JSON. */
function boundOf(stored: string, type: ColumnType, side: Side): string | undefined {
  if (isExact(type)) return decimalOf(stored, digitsOf(type).scale);
  const time = timeOf(type.kind === 'date' ? Number(stored) * DAY_MILLIS : millisOf(BigInt(stored), side));
  if (time === undefined) return undefined;
  if (type.kind === 'date') return JSON.stringify(time.slice(0, 'YYYY-MM-DD'.length));
  return JSON.stringify(isZoned(type) ? time : time.replace('Z', ''));
}

/** The columns that a table keeps statistics of. */
export function indexedColumns(columns: Column[], partitionColumns: string[]): Column[] {
  return columns
    .slice(0, MOST_BOUNDED_COLUMNS)
    .filter(({ name, type }) => BOUNDED_KINDS.includes(type.kind) && PLAIN_NAME.test(name))
    .filter(({ name }) => !partitionColumns.includes(name));
}

/** The `stats` of a part's `add` action. */
export function statisticsOf({ rows, bounds = {} }: Pick<Part, 'rows' | 'bounds'>, indexed: Column[]): string {
  const stored = new Map(Object.entries(bounds));
  const known = indexed.flatMap(({ name, type }) => {
    const own = stored.get(name);
    if (own?.[2] === undefined) return [];
    const least = boundOf(own[0], type, 'least');
    const greatest = boundOf(own[1], type, 'greatest');
    return least && greatest ? [{ name, least, greatest, nulls: own[2] }] : [];
  });
  if (known.length === 0 || known.length < indexed.length) return JSON.stringify({ numRecords: rows });
  const objectOf = (field: Side | 'nulls') =>
    `{${known.map((column) => `${JSON.stringify(column.name)}:${column[field]}`).join(',')}}`;
  return `{"numRecords":${rows},"minValues":${objectOf('least')},"maxValues":${objectOf('greatest')},"nullCount":${objectOf('nulls')}}`;
}

/** A file's rows, if its writer has recorded them. */
export function rowsOfFile(stats: string | undefined): number | undefined {
  try {
    const { numRecords } = JSON.parse(stats ?? '{}');
    return Number.isSafeInteger(numRecords) ? numRecords : undefined;
  } catch {
    // Statistics are optional, so a table can be read without them.
    return undefined;
  }
}
