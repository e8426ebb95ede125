import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { bytesOfText } from '../../../jobs/cells/cell-bytes.ts';
import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { addProfiles, type Profile } from '../../../jobs/cells/profile.ts';
import { profileOf } from '../../../jobs/cells/profiler.ts';
import { must } from '../../../jobs/errors.ts';
import type { FileStream, Piece, Sample } from '../../tasks/streams.ts';
import { type BadRow, BadRowWriter } from './bad-row-writer.ts';
import { ColumnReader, fillWith, Vector } from './column-reader.ts';
import { profilerOf } from './row-profiler.ts';
import { traceOf } from './row-trace.ts';
import type { AnyRows, Fault, RowWriter } from './rows.ts';

/** One column to make: of a file's cells, or of one of its constants. */
export interface CellColumn {
  from: { cell: number } | { constant: number };
  request: CellRequest;
  /** Give the standard spelling, and not the value. */
  asText: boolean;
  /** A cell that does not fit makes its row bad only if the filters keep it. */
  isLate?: boolean | undefined;
}

/** What to make of any file of one scan key. */
export interface CellPlan {
  columns: CellColumn[];
  /** The first columns are written; the others are only checked. */
  written: number;
  /** The columns whose cells are kept with a bad row, for the filters. */
  filterColumns: number[];
}

/** What to do with one piece's rows. */
export interface PieceSettings extends Pick<Piece, 'drop' | 'take'> {
  plan: CellPlan;
  constants: (string | null)[];
  sample?: Sample | undefined;
  badRows: FileStream['badRows'];
  /** Where its bad rows go, if it has any. */
  badPath: string;
  /** Each row is written with its trace. */
  traced?: boolean | undefined;
}

export interface Converted {
  read: number;
  written: number;
  dropped: number;
  bad: number;
  /** It stopped at a bad row. */
  failed?: boolean | undefined;
  /** It stopped at cells that the sample did not foresee. These are the profiles of the rows around them. */
  surprise?: Profile[] | undefined;
}

/** Whether cells show anything that bears on a column's type, and that its profile lacks. */
function extendsProfile(known: Profile, cells: Profile, { forced }: CellRequest): boolean {
  const { signs, numbers, formats } = addProfiles(known, cells);
  const fresh = Object.keys(signs).filter((sign) => !(sign in known.signs) && !(forced && sign === 'text'));
  return fresh.length > 0 || formats.length > known.formats.length || !isDeepStrictEqual(numbers, known.numbers);
}

function hasMarkedText(rows: AnyRows, column: number, { ranges }: Vector): boolean {
  if (!('isText' in rows)) return false;
  for (let row = 0; row < rows.count; row++) if (ranges[2 * row] !== ABSENT && rows.isText?.(row, column)) return true;
  return false;
}

/** Turns rows of cells into typed columns, and sets the bad ones aside. */
export class Converter {
  readonly #plan: CellPlan;
  readonly #isGuessed: boolean;
  readonly #readers: ColumnReader[];
  readonly #nulls: Uint8Array[][];
  readonly #vectors: Vector[];

  constructor({ plan, sample }: PieceSettings) {
    this.#plan = plan;
    this.#isGuessed = sample !== undefined;
    this.#readers = plan.columns.map(
      ({ from, request, asText }) =>
        new ColumnReader({ ...request, guessed: this.#isGuessed && 'cell' in from }, asText),
    );
    this.#nulls = plan.columns.map(({ request }) => request.reading.nulls?.map(bytesOfText) ?? []);
    this.#vectors = plan.columns.map(() => new Vector());
  }

  suits({ plan, sample }: PieceSettings): boolean {
    return plan === this.#plan && this.#isGuessed === (sample !== undefined);
  }

  /** `check` is called between blocks, and may throw. */
  async convert(rows: AnyRows, settings: PieceSettings, writer: RowWriter, check: () => void): Promise<Converted> {
    const result: Converted = { read: 0, written: 0, dropped: 0, bad: 0 };
    const written = this.#vectors.slice(0, this.#plan.written);
    let badRows: BadRowWriter | undefined;
    try {
      while (result.read < (settings.take ?? Infinity) && (await rows.next())) {
        check();
        leaveOutUnwanted(rows, settings, result);
        const misfits = this.#read(rows, settings);
        result.surprise = this.#surpriseIn(rows, misfits, settings);
        if (result.surprise) break;
        const unfit = this.#withFlawed(rows, misfits);
        if (unfit.some((column) => column.length > 0) || rows.faults.length > 0) {
          const bad = this.#setAside(rows, unfit, settings);
          badRows ??= new BadRowWriter(settings.badPath, this.#plan.filterColumns.length);
          badRows.write(bad);
          result.bad += bad.length;
          result.failed = settings.badRows === 'fail' && bad.some((row) => row.isSure);
          if (result.failed) break;
        }
        writer.write(rows.block, settings.traced ? [...written, ...traceOf(rows)] : written, rows.count);
        result.written += rows.count;
        // The buffers that a native compressor gives are freed only between turns of the event loop.
        await setImmediate();
      }
    } finally {
      badRows?.finish();
    }
    return result;
  }

  /** Fills the vectors. Gives each column's rows whose cells do not fit. */
  #read(rows: AnyRows, { constants, sample }: PieceSettings): number[][] {
    return this.#plan.columns.map(({ from, request, asText }, at) => {
      const vector = must(this.#vectors[at]);
      if ('constant' in from) fillWith(constants[from.constant] ?? null, rows.block, vector, rows.count);
      else if ('gather' in rows) rows.gather(from.cell, vector, must(this.#nulls[at]));
      else return rows.read(from.cell, request, asText, vector, sample?.profiles[from.cell]);
      return must(this.#readers[at]).read(rows.block, vector, rows.count);
    });
  }

  #withFlawed(rows: AnyRows, misfits: number[][]): number[][] {
    if (!('flawedRows' in rows)) return misfits;
    return this.#plan.columns.map(({ from, request }, at) => {
      const flawed = 'cell' in from ? rows.flawedRows?.(from.cell, request.reading.nulls ?? []) : undefined;
      return must(misfits[at]).concat(flawed ?? []);
    });
  }

  #surpriseIn(rows: AnyRows, misfits: number[][], { sample }: PieceSettings): Profile[] | undefined {
    if (!sample) return undefined;
    const isSurprised = this.#plan.columns.some(({ from, request }, at) => {
      if (!('cell' in from)) return false;
      const known = must(sample.profiles[from.cell]);
      // Such a cell may well fit the guessed type, and still has to make its column text.
      if (!request.forced && !known.signs.text && hasMarkedText(rows, from.cell, must(this.#vectors[at]))) return true;
      if (!misfits[at]?.length) return false;
      const cells = profileOf(
        misfits[at].map((row) => rows.cellOf(row, from.cell)),
        sample.options,
      );
      return extendsProfile(known, cells, request);
    });
    if (!isSurprised && !('isUnforeseen' in rows && rows.isUnforeseen)) return undefined;
    const profiler = profilerOf(rows, sample.profiles.length, sample.options);
    profiler.observe();
    return profiler.profiles();
  }

  /** Takes the bad rows out of the block, and fills the vectors with the others. */
  #setAside(rows: AnyRows, misfits: number[][], settings: PieceSettings): BadRow[] {
    const { columns, filterColumns } = this.#plan;
    const cellOf = (row: number, column: number) => {
      const { from } = must(columns[column]);
      return 'cell' in from ? rows.cellOf(row, from.cell) : (settings.constants[from.constant] ?? null);
    };
    const faultOf = (row: number, column: number): Fault | undefined => {
      const { from } = must(columns[column]);
      const flaw = 'cell' in from && 'flawOf' in rows ? rows.flawOf?.(row, from.cell) : undefined;
      return flaw && { ...flaw, line: rows.lineOf(row), text: rows.textOf(row) };
    };
    const found = new Map<number, BadRow>();
    for (const [column, own] of misfits.entries()) {
      for (const row of own) {
        const bad = found.get(row) ?? {
          line: rows.lineOf(row),
          fault: faultOf(row, column),
          column,
          value: cellOf(row, column) ?? '',
          text: rows.textOf(row),
          isSure: false,
          filterCells: filterColumns.map((each) => cellOf(row, each)),
        };
        bad.isSure ||= !columns[column]?.isLate;
        found.set(row, bad);
      }
    }
    if (found.size > 0) {
      rows.retain((row) => !found.has(row));
      this.#read(rows, settings);
    }
    const faults = rows.faults.map(
      (fault): BadRow => ({ line: fault.line, fault, text: fault.text, isSure: true, filterCells: [] }),
    );
    return [...faults, ...found.values()].sort((a, b) => a.line - b.line);
  }
}

function leaveOutUnwanted(rows: AnyRows, { drop, take }: PieceSettings, counts: Converted): void {
  const first = counts.read;
  if (take !== undefined) rows.retain((row) => first + row < take);
  const { count } = rows;
  if (drop) rows.retain((row) => !drop.some(([from, before]) => first + row >= from && first + row < before));
  counts.read += count + rows.faults.length;
  counts.dropped += count - rows.count;
}
