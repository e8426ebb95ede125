import { type ColumnType, TEXT } from '../../jobs/types/column-type.ts';
import { jsonSql } from './json-sql.ts';
import { cast } from './sql.ts';

/** A time without its zone, in UTC, and without rounding. */
export function unzoned(sql: string, type: ColumnType): string {
  return type.kind === 'timestamp' && type.zoned ? cast(sql, { ...type, zoned: false }) : sql;
}

/** Hours, minutes and seconds, such as -26:03:04.5. */
function durationText(sql: string, digits: number): string {
  const size = `abs(CAST(${sql} AS HUGEINT))`;
  const seconds = `CAST(${size} // ${10 ** digits} AS BIGINT)`;
  const clock = `printf('%d:%02d:%02d', ${seconds} // 3600, ${seconds} // 60 % 60, ${seconds} % 60)`;
  const fraction = `rtrim(rtrim(printf('.%0${digits}d', CAST(${size} % ${10 ** digits} AS BIGINT)), '0'), '.')`;
  return `(CASE WHEN ${sql} < 0 THEN '-' ELSE '' END || ${clock} || ${fraction})`;
}

/** The engine writes `.25` for a decimal whose type has no whole digits, and the widest has no room for one. */
const withLeadingZero = (text: string) => String.raw`regexp_replace(${text}, '^(-?)[.]', '\10.')`;

/** A value as text that says all of it: ISO dates, JSON for what is nested, \xNN for bytes that are not printable. */
export function rendered(sql: string, type: ColumnType): string {
  switch (type.kind) {
    case 'timestamp':
      return `replace(${cast(unzoned(sql, type), TEXT)}, ' ', 'T')${type.zoned ? " || 'Z'" : ''}`;
    case 'duration':
      return durationText(sql, type.unit === 'us' ? 6 : 9);
    case 'decimal':
      return type.precision === type.scale ? withLeadingZero(cast(sql, TEXT)) : cast(sql, TEXT);
    case 'list':
    case 'map':
    case 'struct':
      return jsonSql(sql, type, rendered);
    default:
      return cast(sql, TEXT);
  }
}
