import { most, sum } from '../../jobs/collections.ts';
import { addProofs, type Proof } from '../../jobs/csv/proof.ts';
import { hasCode, must, UnionyardError, wrongGuess } from '../../jobs/errors.ts';
import { readsOf } from '../../jobs/mapping/flow.ts';
import { count } from '../../jobs/wording.ts';
import { EngineError } from '../engine/engine.ts';
import {
  blankSql,
  checksOf,
  csvScan,
  fileScope,
  keepSql,
  perFile,
  RAISE_MISFIT,
  rewrittenScan,
  selectList,
} from '../engine/scan-sql.ts';
import { type Branches, branch, caseOf, literal } from '../engine/sql.ts';
import { MISFIT } from '../engine/value-sql.ts';
import { parquetScan, type Stretch } from '../parquet/scan-sql.ts';
import { badRowsSql, firstBadRow, writeRejects } from './bad-rows.ts';
import { rewriteCsv } from './careful-csv.ts';
import type { FileStream, Piece } from './task.ts';
import { explainEngine, isExhaustion, type Workbench, type Write } from './workbench.ts';

/** A row's `_at` is its piece's ordinal, shifted by this many bits, plus its number within the scan. */
export const ROW_BITS = 36;

export const placedSql = (ordinal: string, side: number): string[] => [
  `(${ordinal}::BIGINT << ${ROW_BITS}) + row_number() OVER () AS _at`,
  `${side} AS _side`,
  '1::BIGINT AS _n',
];

/** Pieces that are read by one statement. */
export interface Scan {
  stream: FileStream;
  pieces: [Piece, ...Piece[]];
  placed: boolean;
  /** Of all its pieces together. */
  proof?: Proof | undefined;
}

const COUNTERS = ['read', 'filtered', 'rejected'] as const;

function partsOf({ task }: Workbench, { stream, pieces, proof }: Scan) {
  const { format } = pieces[0].file;
  const guessed = !task.firm && format.kind === 'csv' && !format.own;
  const scope = fileScope(
    pieces.map(({ file, slots }) => ({ label: file.label, slots })),
    guessed,
    proof?.patterns,
  );
  return {
    format,
    guessed,
    scope,
    checks: checksOf(stream.projection, scope, guessed),
    keep: keepSql(stream.projection, scope),
  };
}

/** Runs the scan, counting each row as it is read and again where it ends up. */
async function countedScan(
  bench: Workbench,
  scan: Scan,
  from: string,
  guards: (counting: (name: string) => string) => Branches,
  write: Write,
): Promise<void> {
  const { stream, pieces } = scan;
  const { scope, keep, format } = partsOf(bench, scan);
  const prefix = bench.newName();
  const used = new Set<string>();
  const counting = (name: string) => `nextval('${prefix}_${used.add(name) && name}') < 0`;
  const dropped = pieces[0].drop?.map(([first, before]) => `(_row > ${first} AND _row <= ${before})`).join(' OR ');
  const steps = guards(counting);
  if (dropped) steps.push(branch(dropped, counting('filtered')));
  if (keep !== 'true') steps.push(branch(`NOT coalesce(${keep}, false)`, counting('filtered')));
  const list = [
    ...selectList(stream.projection, scope),
    ...(scan.placed ? placedSql(perFile(pieces.map((piece) => String(piece.ordinal))), stream.side) : []),
  ];
  const { take } = pieces[0];
  const rows = dropped
    ? `SELECT *, row_number() OVER () AS _row FROM (${from})`
    : take
      ? `${from} LIMIT ${take}`
      : from;

  if (used.size > 0) await bench.engine.rows([...used].map((name) => `CREATE SEQUENCE ${prefix}_${name}`).join('; '));
  const passed = await write(
    `SELECT ${list.join(', ') || '1'} FROM (${rows})${steps.length > 0 ? ` WHERE ${caseOf(steps, 'true')}` : ''}`,
  );
  const counts =
    used.size > 0
      ? await bench.engine.numbers(
          `SELECT ${COUNTERS.map((name) => (used.has(name) ? `nextval('${prefix}_${name}') - 1` : '0')).join(', ')}`,
        )
      : [];
  const [counted = 0, filtered = 0, rejected = 0] = counts;
  const read =
    format.kind === 'parquet' ? sum(pieces, (piece) => piece.groups?.rows ?? 0) : (scan.proof?.rows ?? counted);
  if (passed !== undefined && !take && read !== passed + filtered + rejected) {
    throw new UnionyardError(
      'unbalanced',
      `The rows of ${pieces[0].file.label} do not add up: ${read} were read, but ${passed} passed on, ${filtered} filtered and ${rejected} rejected. Nothing was published.`,
    );
  }
  bench.tallies.push({ source: stream.source, read, filtered, rejected });
  noteBlankRows(bench, pieces, scan.proof?.blank ?? 0);
}

function noteBlankRows(bench: Workbench, pieces: Scan['pieces'], blank: number): void {
  const files = pieces.length > 1 ? `${pieces[0].file.label} and the files like it` : pieces[0].file.label;
  if (blank > 0) bench.notices.push(`Passed over in ${files}: ${count(blank, 'row')} with delimiters but no values.`);
}

function stretchesOf({ fetched }: Workbench, pieces: Piece[]): Stretch[] {
  return pieces.flatMap((piece) => {
    const { format } = piece.file;
    const { path } = must(fetched.pieces.get(piece));
    return format.kind === 'parquet' ? [{ path, format, firstRow: piece.groups?.firstRow ?? 0 }] : [];
  });
}

/** Lets the engine read the files itself. It returns false if they need a careful reading. */
export async function scanQuickly(bench: Workbench, given: Scan, write: Write): Promise<boolean> {
  const locals = given.pieces.map((piece) => must(bench.fetched.pieces.get(piece)));
  const paths = locals.map((local) => local.path);
  const proofs = locals.flatMap((local) => local.proof ?? []);
  const { width, format } = given.pieces[0].file;
  if (format.kind === 'rows' || (format.kind === 'csv' && proofs.length < locals.length)) return false;
  const scan = { ...given, proof: format.kind === 'csv' ? addProofs(proofs, format.own) : undefined };
  const { guessed, checks } = partsOf(bench, scan);
  const from =
    format.kind === 'csv'
      ? csvScan(
          paths,
          format.layout,
          most(locals, (local) => local.bytes ?? Infinity),
        )
      : parquetScan(stretchesOf(bench, given.pieces), width);
  const guards = (): Branches => [
    ...(scan.proof?.blank ? [branch(blankSql(width), 'false')] : []),
    ...(checks.early ? [branch(checks.early, RAISE_MISFIT)] : []),
  ];
  try {
    await countedScan(bench, scan, from, guards, write);
    return true;
  } catch (error) {
    if (!(error instanceof EngineError) || isExhaustion(error)) throw error;
    if (guessed && error.raisedWith(MISFIT) !== undefined) throw wrongGuess('types');
    return false;
  }
}

/** Reads one piece in a way that knows each row's line and text, so that a bad row can be named or set aside. */
export async function scanCarefully(bench: Workbench, scan: Scan, write: Write): Promise<void> {
  const [piece] = scan.pieces;
  const { task, engine } = bench;
  const { badRows, source } = scan.stream;
  const { format, guessed, scope, checks, keep } = partsOf(bench, scan);
  const unproven = piece.range !== undefined && !task.proven;
  const isBad = caseOf(
    [
      branch('_fault IS NOT NULL', 'true'),
      branch(checks.early ?? 'false', 'true'),
      branch(keep, checks.late ?? 'false'),
    ],
    'false',
  );
  try {
    const from = await carefulScan(bench, scan, badRows === 'collect', badRows === 'fail' || unproven);
    const found = badRowsSql(from, isBad, checks, scope);
    if (unproven || guessed) {
      const [faults = 0, misfits = 0] = await engine.numbers(`SELECT count(_fault), count(_read) FROM (${found})`);
      if (unproven && (faults > 0 || (misfits > 0 && badRows === 'fail' && !guessed))) throw wrongGuess('cuts');
      if (guessed && misfits > 0) throw wrongGuess('types');
    }
    const failure = badRows === 'fail' ? await firstBadRow(engine, found, checks, piece) : undefined;
    if (failure) throw failure;
    const always = `(_fault IS NOT NULL OR coalesce(${checks.early ?? 'false'}, false))`;
    for (const filtered of badRows === 'collect' ? [false, true] : []) {
      const path = `${bench.folder}/${bench.newName()}`;
      const some = badRowsSql(from, filtered ? `${isBad} AND NOT ${always}` : always, checks, scope);
      // A time filter may rule out some row groups of a Parquet file, whose bad rows are then not seen.
      if ((await writeRejects(engine, some, checks, task, source, piece, path)) > 0)
        bench.rejects.push({ piece, path, filtered: filtered || format.kind === 'parquet' });
    }
    const guards = (counting: (name: string) => string) => [
      ...(format.kind === 'parquet' ? [] : [branch(counting('read'), 'false')]),
      branch(isBad, counting('rejected')),
    ];
    await countedScan(bench, scan, from, guards, write);
  } catch (error) {
    // A cut in the wrong place looks like an unclosed quote.
    throw unproven && hasCode(error, 'bad_data', 'limit') && error.message.includes('quote')
      ? wrongGuess('cuts')
      : explainEngine(error, piece.file.label);
  }
}

async function carefulScan(bench: Workbench, scan: Scan, keepText: boolean, stopAtFault: boolean): Promise<string> {
  const { pieces } = scan;
  const [piece] = pieces;
  const { format, width } = piece.file;
  const local = must(bench.fetched.pieces.get(piece));
  if (format.kind === 'parquet') {
    // A Parquet row has no text of its own. The columns that the job reads stand in for it, as JSON.
    const { scope } = partsOf(bench, scan);
    const reads = new Map(
      readsOf(scan.stream.projection).map((read) => [read.name, `${literal(read.name)}, ${scope.shown(read)}`]),
    );
    const text = keepText ? `json_object(${[...reads.values()].join(', ')})` : 'NULL';
    return `SELECT *, ${piece.groups?.firstRow ?? 0} + row_number() OVER () AS _line, NULL::VARCHAR AS _fault, ${text}::VARCHAR AS _text FROM (${parquetScan(stretchesOf(bench, [piece]), width)})`;
  }
  const rewritten = await rewriteCsv(piece, local, { keepText, stopAtFault, store: bench.store, signal: bench.signal });
  bench.notices.push(...rewritten.notices);
  noteBlankRows(bench, pieces, rewritten.blank);
  return rewrittenScan(rewritten.path, width, rewritten.longest);
}
