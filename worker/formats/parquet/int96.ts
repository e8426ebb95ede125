import { diagnostic } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { literal } from '../../engine/sql.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import { localFooter } from './local-files.ts';
import { storedTable } from './scan-sql.ts';
import { hasInt96 } from './schema.ts';

// Patterns for times as the engine spells them.
const OUTSIDE_YEARS_1_TO_9999 = '\\d{5}-\\d\\d-\\d\\d |\\d \\(BC\\) \\d';
const WITH_NANOSECONDS = ':\\d\\d[.]\\d{7}';
/** Nanoseconds in 64 bits cover only the years 1678 to 2261 in full. */
const OUTSIDE_NANOSECOND_YEARS =
  '(^|\\D)(0\\d{3}|1[0-5]\\d\\d|16[0-6]\\d|167[0-7]|226[2-9]|22[7-9]\\d|2[3-9]\\d\\d|[3-9]\\d{3})-\\d\\d-\\d\\d ';

/** INT96 holds nanoseconds and far years at once; each of the engine's two readings keeps only one of them. */
export async function int96Unit(bench: Workbench, piece: Piece): Promise<'us' | 'ns'> {
  const { path } = must(bench.fetched.pieces.get(piece));
  const { footer } = await localFooter(path);
  const columns = footer.columns.flatMap((column, at) => (hasInt96(column) ? [{ name: column.name, at }] : []));
  const columnWith = async (unit: 'us' | 'ns', pattern: string) => {
    // The Julian year 1, in which Spark's legacy calendar starts, begins two days before the Gregorian.
    const text = (at: number) => `regexp_replace(f${at}::VARCHAR, '0001-12-3[01] [(]BC[)]', '0001-01-01', 'g')`;
    const tests = columns.map(({ at }) => `count_if(regexp_matches(${text(at)}, ${literal(pattern)}))`);
    const counts = await bench.engine.numbers(
      `SELECT ${tests.join(', ')} FROM ${storedTable([path], footer.columns.length, unit)}`,
    );
    return columns.find((_, at) => counts[at])?.name;
  };
  const refuse = (column: string, why: string) =>
    new UnionyardError(
      'bad_data',
      diagnostic(
        'inexact_int96',
        `${column} in ${piece.file.label} holds INT96 times ${why}, which cannot be read exactly. Write the file with INT64 timestamps.`,
        { file: piece.file.label, column },
      ),
    );
  const outOfRange = await columnWith('us', OUTSIDE_YEARS_1_TO_9999);
  if (outOfRange) throw refuse(outOfRange, 'outside the years 1 to 9999');
  const withNanoseconds = await columnWith('ns', WITH_NANOSECONDS);
  if (!withNanoseconds) return 'us';
  if (await columnWith('us', OUTSIDE_NANOSECOND_YEARS))
    throw refuse(withNanoseconds, 'with nanoseconds beside years that nanoseconds cannot reach');
  return 'ns';
}
