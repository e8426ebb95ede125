import type { Layout } from '../../jobs/csv/layout.ts';
import type { Form, Proof } from '../../jobs/csv/proof.ts';
import type { Reading } from '../../jobs/csv/reading.ts';
import { type Projection, type Read, readsIn, readsOf } from '../../jobs/mapping/flow.ts';
import type { Slot } from '../../jobs/mapping/inputs.ts';
import { sameType, TEXT } from '../../jobs/types/column-type.ts';
import { type CellRequest, cellBranches, formOf } from './cell-sql.ts';
import { rendered } from './render-sql.ts';
import { ALWAYS, alwaysFits, type Branches, branch, cast, columnsUpTo, fitsOf, listOf, literal } from './sql.ts';
import { MISFIT, type Scope, typedBranches, valueSql } from './value-sql.ts';

// A scan has a file's columns as f0, f1, … and the file's place in the list as `_file`.

const MIB = 2 ** 20;

function readCsv(paths: string[], names: string[], options: string, lineBytes = 2 * MIB): string {
  const columns = names.map((name) => `${name}: 'VARCHAR'`).join(', ');
  return `read_csv(${listOf(paths)}, auto_detect = false, header = true, comment = '', strict_mode = true, allow_quoted_nulls = false,
    hive_partitioning = false, compression = 'none', max_line_size = ${lineBytes}, buffer_size = ${2 * lineBytes}, columns = {${columns}}, ${options})`;
}

/** The engine takes a new buffer for every file, so it is no larger than the `largest` of them needs. */
export function csvScan(paths: string[], { delimiter, quotes, names }: Layout, largest: number): string {
  const quote = quotes ? `'"'` : "''";
  const options = `delim = ${literal(delimiter)}, quote = ${quote}, escape = ${quote}`;
  return `SELECT *, file_index::BIGINT AS _file FROM ${readCsv(paths, columnsUpTo(names.length, 'f'), options, Math.min(2 * MIB, largest + 1024))}`;
}

export function rewrittenScan(path: string, width: number, longest: number): string {
  const from = readCsv(
    [path],
    ['_line', '_fault', '_text', ...columnsUpTo(width, 'f')],
    `delim = ',', quote = '"', escape = '"'`,
    Math.max(2 * MIB, 3 * longest + 16),
  );
  return `SELECT * REPLACE (_line::BIGINT AS _line), 0 AS _file FROM ${from}`;
}

/** A row of spaces and bare delimiters. Nearly every row is cleared by its first cell. */
export function blankSql(width: number): string {
  return `CASE WHEN f0 >= '!' THEN false ELSE trim(concat(${columnsUpTo(width, 'f').join(', ')}), ' \t') = '' END`;
}

/** One value for each file of the scan. */
export function perFile(values: string[]): string {
  return new Set(values).size === 1 ? (values[0] ?? 'NULL') : `[${values.join(', ')}][_file + 1]`;
}

const requestOf = ({ as, type, forced }: Read, reading: Reading): CellRequest => ({
  reading,
  type: as,
  written: !sameType(as, type),
  forced,
});

/** For each column of a CSV file that is read as more than text, the form that would spare the engine its checks. */
export function formsOf(projection: Projection, slots: (Slot | null)[]): Map<number, Form> {
  return new Map(
    readsOf(projection).flatMap((read) => {
      const slot = slots[read.column];
      const form = slot?.kind === 'cell' && formOf(requestOf(read, slot.reading));
      return form ? [[slot.at, form] as const] : [];
    }),
  );
}

/** The values of files that keep their columns alike. They may differ in their names and their folders' values. */
export function fileScope(
  files: { label: string; slots: (Slot | null)[] }[],
  guessed: boolean,
  proven: Proof['patterns'] = {},
): Scope {
  const slotOf = (read: Read) => files[0]?.slots[read.column];
  const cellOf = (read: Read, slot: Exclude<Slot, { kind: 'typed' }>) => {
    if (slot.kind === 'cell') return `f${slot.at}`;
    const texts = files
      .map(({ slots }) => slots[read.column])
      .map((own) => cast(literal(own?.kind === 'folder' ? own.text : null), TEXT));
    return perFile(texts);
  };
  return {
    file: perFile(files.map(({ label }) => literal(label))),
    read(read) {
      const slot = slotOf(read);
      if (!slot) return typedBranches(cast(literal(read.fallback ?? null), read.as), read.as, read);
      if (slot.kind === 'typed') return typedBranches(`f${slot.at}`, slot.type, read);
      const request = { ...requestOf(read, slot.reading), guessed };
      return cellBranches(cellOf(read, slot), request, slot.kind === 'cell' ? proven[slot.at] : undefined);
    },
    shown(read) {
      const slot = slotOf(read);
      return !slot ? 'NULL' : slot.kind === 'typed' ? rendered(`f${slot.at}`, slot.type) : cellOf(read, slot);
    },
  };
}

/** The values of an operation's result. */
export const resultScope: Scope = {
  file: 'NULL',
  shown: () => 'NULL',
  read: (read): Branches => [branch(ALWAYS, cast(`c${read.column}`, read.type))],
};

export const selectList = ({ values }: Projection, scope: Scope): string[] =>
  values.map((value, at) => `${valueSql(value, scope)} AS c${at}`);
export const keepSql = ({ filters }: Projection, scope: Scope): string =>
  filters.map((filter) => `(${valueSql(filter, scope)})`).join(' AND ') || 'true';

export interface Checks {
  /** Each read that can fail, once. */
  reads: { read: Read; fits: string }[];
  /** A row is bad whatever the filters say. */
  early: string | undefined;
  /** A row is bad if it is kept. */
  late: string | undefined;
}

/** While types are guesses, a dropped row can still prove one wrong, so every read is checked before the filters. */
export function checksOf(projection: Projection, scope: Scope, guessed: boolean): Checks {
  const fallible = (reads: Read[]) =>
    new Map(reads.flatMap((read) => (alwaysFits(scope.read(read)) ? [] : [[fitsOf(scope.read(read)), read] as const])));
  const all = fallible(readsOf(projection));
  const early =
    guessed && projection.filters.length > 0 ? all : fallible([...projection.checks, ...readsIn(projection.filters)]);
  const anyMisfit = (tests: string[]) => (tests.length > 0 ? `NOT (${tests.join(' AND ')})` : undefined);
  return {
    reads: [...all].map(([fits, read]) => ({ read, fits })),
    early: anyMisfit([...early.keys()]),
    late: anyMisfit([...all.keys()].filter((test) => !early.has(test))),
  };
}

export const RAISE_MISFIT = `error('${MISFIT}')`;
