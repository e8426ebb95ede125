import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { TEXT } from '../../../jobs/types/column-type.ts';
import { ParquetWriter } from '../parquet/writing/file-writer.ts';
import { ByteBuffer } from './byte-buffer.ts';
import { Vector } from './column-reader.ts';
import type { Fault } from './rows.ts';

/** A line that is no row, or a row with a cell that does not fit. */
export interface BadRow {
  line: number;
  fault?: Fault | undefined;
  /** The first column whose cell does not fit, and that cell. */
  column?: number | undefined;
  value?: string | undefined;
  text: string;
  /** It is bad whatever the filters say. */
  isSure: boolean;
  /** The cells that the filters need. */
  filterCells: (string | null)[];
}

const NAMES = ['_line', '_fault', '_code', '_read', '_value', '_text', '_sure'];
const MEMORY = 32 * 2 ** 20;

/** Writes bad rows as Parquet columns of text, for the engine to judge. The filters' cells are f0, f1, … */
export class BadRowWriter {
  readonly #writer: ParquetWriter;
  readonly #block = new ByteBuffer(0);
  readonly #vectors: Vector[];

  constructor(path: string, filterColumns: number) {
    const names = [...NAMES, ...Array.from({ length: filterColumns }, (_, at) => `f${at}`)];
    const columns = names.map((name) => ({ name, type: TEXT }));
    this.#writer = new ParquetWriter(path, { kind: 'parquet', columns, passing: true, memory: MEMORY });
    this.#vectors = names.map(() => new Vector());
  }

  write(rows: BadRow[]): void {
    const block = this.#block;
    const table = rows.map(({ line, fault, column, value, text, isSure, filterCells }) => [
      line,
      fault?.reason,
      fault?.code,
      column,
      value,
      text,
      isSure,
      ...filterCells,
    ]);
    block.length = 0;
    for (const [at, vector] of this.#vectors.entries()) {
      vector.ranges = new Int32Array(2 * rows.length).fill(ABSENT);
      for (const [row, cells] of table.entries()) {
        const cell = cells[at] ?? null;
        if (cell === null) continue;
        vector.ranges[2 * row] = block.length;
        block.append(Buffer.from(String(cell)));
        vector.ranges[2 * row + 1] = block.length;
      }
    }
    this.#writer.write(block, this.#vectors, rows.length);
  }

  finish(): void {
    try {
      this.#writer.finish();
    } finally {
      this.#writer.close();
    }
  }
}
