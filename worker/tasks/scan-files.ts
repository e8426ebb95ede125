import { groupBy } from '../../jobs/collections.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { readsOf } from '../../jobs/plan/flow.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import { TEXT } from '../../jobs/types/column-type.ts';
import { EngineError } from '../engine/engine.ts';
import { explainEngine, isExhaustion } from '../engine/engine-errors.ts';
import { placedSql } from '../engine/row-places.ts';
import { type BadRowTests, badRowTestsOf, keepSql, nullKeyBranches, perFile, selectList } from '../engine/scan-sql.ts';
import { type Branches, branch, caseOf, cast, literal } from '../engine/sql.ts';
import { RAISE_MISFIT } from '../engine/value-sql.ts';
import type { Scan, TypedRows } from '../formats/format.ts';
import { formatOf } from '../formats/registry.ts';
import { handleBadRows } from './bad-rows.ts';
import { readWithoutLostRows } from './lost-rows.ts';
import type { FileStream, Piece } from './streams.ts';
import { tallyOf } from './tallies.ts';
import type { Workbench, Write } from './workbench.ts';

export interface PlacedScan extends Scan {
  /** Its rows carry `_at` and `_side`. */
  placed: boolean;
}

/** Pieces of like files are read together. One that leaves rows out is read alone, since it goes by their numbers. */
export function scansOf(stream: FileStream, placed: boolean): PlacedScan[] {
  const alike = groupBy(stream.pieces, (piece) =>
    piece.drop || piece.lost || piece.take || piece.share ? piece : piece.file.scanKey,
  );
  return [...alike.values()].map((pieces) => ({ stream, pieces, placed }));
}

const COUNTERS = ['filtered', 'rejected'] as const;

/** Runs the scan, and counts where each row ends up. `bad` says which rows are bad, and whether they end the scan. */
async function countedScan(
  bench: Workbench,
  scan: PlacedScan,
  rows: TypedRows,
  bad: { when: string | undefined; raises: boolean },
  write: Write,
): Promise<void> {
  const { stream, pieces } = scan;
  const keep = keepSql(stream.projection, rows.scope);
  const prefix = bench.newName();
  const used = new Set<string>();
  // A sequence counts the rows that reach a branch. It is never below 0, so the branch also drops them.
  const counting = (name: (typeof COUNTERS)[number]) => {
    used.add(name);
    return `nextval('${prefix}_${name}') < 0`;
  };
  const steps: Branches = [];
  if (rows.dropped) steps.push(branch(rows.dropped, counting('filtered')));
  if (bad.when) steps.push(branch(bad.when, bad.raises ? RAISE_MISFIT : counting('rejected')));
  if (keep !== 'true') steps.push(branch(`NOT coalesce(${keep}, false)`, counting('filtered')));
  if (bad.raises) steps.push(...nullKeyBranches(stream.projection, rows.scope));
  const places = scan.placed ? placedSql(perFile(pieces.map((piece) => String(piece.ordinal))), stream.side) : [];
  const list = [...selectList(stream.projection, rows.scope), ...places];

  if (used.size > 0) await bench.engine.rows([...used].map((name) => `CREATE SEQUENCE ${prefix}_${name}`).join('; '));
  const where = steps.length > 0 ? ` WHERE ${caseOf(steps, 'true')}` : '';
  const passed = await write(`SELECT ${list.join(', ') || '1'} FROM (${rows.from})${where}`);
  const counters = COUNTERS.map((name) => (used.has(name) ? `nextval('${prefix}_${name}') - 1` : '0'));
  const [filteredHere = 0, rejectedHere = 0] =
    used.size > 0 ? await bench.engine.numbers(`SELECT ${counters.join(', ')}`) : [];

  const tally = tallyOf(stream.source, rows.counts, { filtered: filteredHere, rejected: rejectedHere });
  const { read, filtered, rejected } = tally;
  if (passed !== undefined && !pieces[0].take && read !== passed + filtered + rejected) {
    throw new UnionyardError(
      'unbalanced',
      `The rows of ${pieces[0].file.label} do not add up: ${read} were read, but ${passed} passed on, ${filtered} filtered and ${rejected} rejected. Nothing was published.`,
    );
  }
  // The stage that found the lost rows has counted them as removed.
  if (stream.source === COUNTED) bench.removed += filtered - (pieces[0].lost?.rows ?? 0);
  else bench.tallies.push(tally);
}

/** Reads the pieces in the hope that no row is bad. It returns false if they need a careful reading. */
export async function scanQuickly(bench: Workbench, scan: PlacedScan, write: Write): Promise<boolean> {
  const rows = await readWithoutLostRows(bench, scan);
  const { early } = badRowTestsOf(scan.stream.projection, rows.scope);
  try {
    await countedScan(bench, scan, rows, { when: early, raises: true }, write);
    return true;
  } catch (error) {
    if (!(error instanceof EngineError) || isExhaustion(error)) throw error;
    if (scan.stream.source === COUNTED) throw explainEngine(error, scan.pieces[0].file.label);
    return false;
  }
}

/** Gives `write` a query for each scan of the stream. Only the pieces that need it are read carefully. */
export async function scanEach(bench: Workbench, stream: FileStream, placed: boolean, write: Write): Promise<void> {
  for (const scan of scansOf(stream, placed)) {
    if (await scanQuickly(bench, scan, write)) continue;
    for (const piece of scan.pieces) {
      const alone: PlacedScan = { ...scan, pieces: [piece] };
      if (scan.pieces.length === 1 || !(await scanQuickly(bench, alone, write)))
        await scanCarefully(bench, alone, write);
    }
  }
}

/** Reads one piece in a way that knows each row's place, so that a bad row can be named or set aside. */
export async function scanCarefully(bench: Workbench, scan: PlacedScan, write: Write): Promise<void> {
  const { stream } = scan;
  const [piece] = scan.pieces;
  const format = formatOf(piece.file);
  const rows = await readWithoutLostRows(bench, { ...scan, traced: stream.projection.keys !== undefined });
  const { reads, early = 'false', late = 'false' } = badRowTestsOf(stream.projection, rows.scope);
  const isBad = caseOf(
    [
      branch(rows.dropped ?? 'false', 'false'),
      branch(early, 'true'),
      branch(keepSql(stream.projection, rows.scope), late),
    ],
    'false',
  );
  try {
    if (reads.length > 0) {
      const sql = misfitsSql(rows, stream, piece, { reads, early, isBad });
      // A time filter may rule out some row groups, whose bad rows are then not seen.
      await handleBadRows(bench, stream, piece, {
        sql,
        reads: reads.map(({ read }) => read),
        place: format.place,
        placeIn: format.placeIn,
        isPartial: rows.trace === undefined,
      });
    }
    await countedScan(bench, scan, rows, { when: isBad, raises: false }, write);
  } catch (error) {
    throw explainEngine(error, piece.file.label);
  }
}

/** The rows with a value that does not fit, as `BadRows` has them. */
function misfitsSql(
  { from, scope, trace }: TypedRows,
  stream: FileStream,
  piece: Piece,
  { reads, early, isBad }: Pick<BadRowTests, 'reads'> & { early: string; isBad: string },
): string {
  const first = (give: (read: BadRowTests['reads'][number]['read'], at: number) => string) =>
    `CASE ${reads.map(({ read, fits }, at) => `WHEN NOT (${fits}) THEN ${give(read, at)}`).join(' ')} END`;
  // A typed row has no text of its own. The columns that the job reads stand in for it, as JSON.
  const fields = new Map(
    readsOf(stream.projection).map((read) => [read.name, `${literal(read.name)}, ${scope.shown(read)}`]),
  );
  const { line, text } = trace ?? {
    line: `${(piece.groups?.firstRow ?? 0) + (piece.share?.first ?? 0)} + row_number() OVER ()`,
    text: `json_object(${[...fields.values()].join(', ')})`,
  };
  const numbered = `SELECT *, ${line} AS _line FROM (${from})`;
  const columns = [
    '_line',
    'NULL::VARCHAR AS _fault',
    'NULL::VARCHAR AS _code',
    `(${first((_, at) => String(at))})::INTEGER AS _read`,
    `${cast(
      first((read) => (read.kind === 'key' ? 'NULL' : scope.shown(read))),
      TEXT,
    )} AS _value`,
    `${stream.badRows === 'collect' ? text : 'NULL'}::VARCHAR AS _text`,
    `coalesce(${early}, false) AS _sure`,
  ];
  return `SELECT ${columns.join(', ')} FROM (${numbered}) WHERE ${isBad}`;
}
