import { createReadStream } from 'node:fs';
import { type CellOptions, emptyProfile, observe, type Profile } from '../../jobs/csv/profile.ts';
import { profileRows } from '../../jobs/csv/profile-rows.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { likenessSql } from '../engine/likeness-sql.ts';
import { columnsUpTo, literal } from '../engine/sql.ts';
import { isRow, rowsOf, type TextRecord } from '../inputs/csv-records.ts';
import { localFooter } from '../parquet/assemble.ts';
import { storedTable } from '../parquet/scan-sql.ts';
import { hasInt96 } from '../parquet/schema.ts';
import { pour } from './pour.ts';
import { type FileStream, fileStreams, type Piece, type TaskResult } from './task.ts';
import type { Workbench } from './workbench.ts';

/** Below this, starting the engine on a file takes longer than looking at each cell. */
const SMALL_FILE_BYTES = 512 * 1024;

export async function profile(bench: Workbench, options: Record<number, CellOptions>): Promise<TaskResult['profiles']> {
  const profiles: NonNullable<TaskResult['profiles']> = {};
  for (const stream of fileStreams(bench.task.streams)) {
    for (const piece of stream.pieces) {
      const survey =
        piece.file.format.kind === 'parquet'
          ? int96Unit
          : piece.range || piece.file.size > SMALL_FILE_BYTES
            ? profileInEngine
            : profileSmall;
      profiles[piece.ordinal] = await survey(bench, piece, options[stream.source] ?? {}, stream);
    }
  }
  return profiles;
}

async function profileSmall(
  bench: Workbench,
  piece: Piece,
  options: CellOptions,
  stream: FileStream,
): Promise<Profile[]> {
  const { format, label, width } = piece.file;
  if (format.kind !== 'csv' || format.compression) return profileInEngine(bench, piece, options, stream);
  const { path, body } = must(bench.fetched.pieces.get(piece));
  const rows: TextRecord[][] = [];
  for await (const records of rowsOf(
    createReadStream(path, { start: body }),
    { label, format },
    format.layout.firstLine,
  ))
    rows.push(records);
  return profileRows(
    rows.flat().filter((record) => isRow(record, format.layout)),
    width,
    options,
  );
}

/**
 * The engine only sorts the cells into groups whose members surely show the same. What they show is decided, as for the
 * heads, by `observe`, from each group's first and greatest cell.
 */
async function profileInEngine(
  bench: Workbench,
  piece: Piece,
  options: CellOptions,
  stream: FileStream,
): Promise<Profile[]> {
  const { values } = stream.projection;
  const profiles = Array.from({ length: piece.file.width }, emptyProfile);
  await pour(
    bench,
    [{ ...stream, pieces: [piece] }],
    values.map((value) => value.type),
    true,
    async (select) => {
      const places = values.map((value) => (value.kind === 'read' ? value.column : 0));
      const cells = `SELECT _at, unnest([${places.join(', ')}]) AS place, unnest([${columnsUpTo(values.length).join(', ')}]) AS v FROM (${select})`;
      const rows = await bench.engine.rows(`SELECT place, count(*), left(arg_min(v, _at), 400), left(max(v), 400)
        FROM (${cells}) WHERE v IS NOT NULL GROUP BY place, ${likenessSql('v', options)} ORDER BY min(_at)`);
      for (const [place, amount, first] of rows)
        observe(must(profiles[Number(place)]), { value: String(first) }, options, Number(amount));
      for (const [place, , , greatest] of rows)
        observe(must(profiles[Number(place)]), { value: String(greatest) }, options, 0);
      return undefined;
    },
  );
  return profiles;
}

/** INT96 holds nanoseconds and far years at once; each of the engine's two readings keeps only one of them. */
async function int96Unit(bench: Workbench, piece: Piece): Promise<'us' | 'ns'> {
  const { path } = must(bench.fetched.pieces.get(piece));
  const { footer } = await localFooter(path);
  const columns = footer.columns.flatMap((column, at) => (hasInt96(column) ? [{ name: column.name, at }] : []));
  const showing = async (unit: 'us' | 'ns', pattern: string) => {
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
      `${column} in ${piece.file.label} holds INT96 times ${why}, which cannot be read exactly. Write the file with INT64 timestamps.`,
    );
  const wild = await showing('us', '\\d{5}-\\d\\d-\\d\\d |\\d \\(BC\\) \\d');
  if (wild) throw refuse(wild, 'outside the years 1 to 9999');
  const fine = await showing('ns', ':\\d\\d[.]\\d{7}');
  if (
    fine &&
    (await showing(
      'us',
      '(^|\\D)(0\\d{3}|1[0-5]\\d\\d|16[0-6]\\d|167[0-7]|226[2-9]|22[7-9]\\d|2[3-9]\\d\\d|[3-9]\\d{3})-\\d\\d-\\d\\d ',
    ))
  ) {
    throw refuse(fine, 'with nanoseconds beside years that nanoseconds cannot reach');
  }
  return fine ? 'ns' : 'us';
}
