import { groupBy } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import { loadLostRows } from '../engine/lost-rows.ts';
import { PIECE_OF_PLACE, placeSql, ROW_OF_PLACE } from '../engine/row-places.ts';
import { perFile, selectList } from '../engine/scan-sql.ts';
import { formatOf } from '../formats/registry.ts';
import { type PlacedScan, scanEach, scansOf } from './scan-files.ts';
import type { OperationRows, Places } from './select-rows.ts';
import type { FileStream, Piece } from './streams.ts';
import type { Workbench } from './workbench.ts';

// Parquet can be read again at little cost, a column at a time and on many threads. So an operation reads it where it
// lies, as often as it needs to. A row's `_at` is its piece's ordinal and its number in that piece, from 0.

/** So few rows are asked for by number, and the engine skips the row groups that hold none. */
const FEW_PLACES = 500;

/** The streams' rows, which no filter thins out. Those of a source are counted here, and a bad one ends the task. */
export async function readInPlace(bench: Workbench, streams: FileStream[]): Promise<OperationRows> {
  for (const stream of streams.filter(({ source }) => source !== COUNTED))
    await scanEach(bench, stream, false, (select) => bench.engine.count(`SELECT count(*) FROM (${select})`));

  const rowsOf = async (scans: PlacedScan[], numbersOf?: (piece: Piece) => number[]) => {
    const selects: string[] = [];
    for (const scan of scans) selects.push(await placedRows(bench, scan, numbersOf?.(scan.pieces[0])));
    return unionOf(selects);
  };
  const around = async ({ table, rows }: Places) => {
    const isFew = rows <= FEW_PLACES;
    const number = isFew ? ROW_OF_PLACE : '0';
    const found = await bench.engine.rows(`SELECT DISTINCT ${PIECE_OF_PLACE}, ${number} FROM ${table}`);
    const byOrdinal = groupBy(found, ([ordinal]) => Number(ordinal));
    const wanted = streams.map((stream) => ({
      ...stream,
      pieces: stream.pieces.filter(({ ordinal }) => byOrdinal.has(ordinal)),
    }));
    if (!isFew) return rowsOf(wanted.flatMap((stream) => scansOf(stream, true)));
    const apart = wanted.flatMap((stream) =>
      stream.pieces.map((piece): PlacedScan => ({ stream, pieces: [piece], placed: true })),
    );
    return rowsOf(apart, ({ ordinal }) => must(byOrdinal.get(ordinal)).map(([, row]) => Number(row)));
  };
  return { all: await rowsOf(streams.flatMap((stream) => scansOf(stream, true))), around };
}

async function placedRows(bench: Workbench, scan: PlacedScan, numbers: number[] | undefined): Promise<string> {
  const { stream, pieces } = scan;
  const [{ file, lost }] = pieces;
  const { from, scope } = await formatOf(file).read(bench, { ...scan, numbered: true });
  const list = [
    ...selectList(stream.projection, scope),
    `${placeSql(perFile(pieces.map(({ ordinal }) => String(ordinal))), '_number')} AS _at`,
    `${stream.side} AS _side`,
  ];
  const tests = ['true'];
  if (numbers) tests.push(`_number IN (${numbers.join(', ')})`);
  if (lost) tests.push(`NOT (${(await loadLostRows(bench, lost)).includes('_number')})`);
  return `SELECT ${list.join(', ')} FROM (${from}) WHERE ${tests.join(' AND ')}`;
}

/** By halves, since the engine cannot plan a query that is nested deeply. */
function unionOf(selects: string[]): string {
  if (selects.length <= 1) return `(${must(selects[0])})`;
  const half = selects.length >> 1;
  return `(${unionOf(selects.slice(0, half))} UNION ALL ${unionOf(selects.slice(half))})`;
}
