import { closeSync, openSync, writeFileSync, writevSync } from 'node:fs';
import { sum } from '../../../../jobs/collections.ts';
import type { OutputCompression } from '../../../../jobs/definition/job-schema.ts';
import { must } from '../../../../jobs/errors.ts';
import type { Column } from '../../../../jobs/types/column-type.ts';
import { ByteBuffer } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import type { RowWriter } from '../../cells/rows.ts';
import { compressorOf } from '../compressors.ts';
import { CREATED_BY, type Element, footerBytes, MAGIC, type RowGroup } from '../footer.ts';
import { ChunkWriter, type PageSettings } from './chunk-writer.ts';
import { elementOf, leavesOf } from './elements.ts';

export interface ParquetFile {
  kind: 'parquet';
  columns: Column[];
  /** It is read once, by the engine, so it is written for speed alone. */
  passing: boolean;
  compression?: OutputCompression | undefined;
  /** What the writer may hold. */
  memory: number;
}

export const GROUP_ROWS = 122_880;
const MOST_GROUP_BYTES = 64 * 2 ** 20;
const MOST_PAGE_BYTES = 512 * 1024;
const MOST_DICTIONARY_ENTRIES = 16_384;
/** About what an entry of a dictionary takes in memory. */
const ENTRY_BYTES = 64;

export function settingsOf({ columns, passing, compression = 'snappy', memory }: ParquetFile): PageSettings {
  const share = memory / 8 / sum(columns, ({ type }) => leavesOf(type).length);
  const page = new ByteBuffer(1024);
  const pageBytes = Math.min(MOST_PAGE_BYTES, share);
  if (passing) return { ...compressorOf(undefined), pageBytes, dictionaryEntries: 0, page };
  return {
    ...compressorOf(compression),
    pageBytes,
    dictionaryEntries: Math.min(MOST_DICTIONARY_ENTRIES, share / ENTRY_BYTES),
    page,
  };
}

export function writeAll(descriptor: number, pieces: Buffer[]): void {
  const written = writevSync(descriptor, pieces);
  // A short write means a full disk, which writing the rest reports.
  if (written < sum(pieces, (piece) => piece.length))
    writeFileSync(descriptor, Buffer.concat(pieces).subarray(written));
}

/** Writes columns as a Parquet file. */
export class ParquetWriter implements RowWriter {
  readonly #descriptor: number;
  readonly #elements: Element[];
  /** For each column, and for all together, one for each leaf. */
  readonly #columns: ChunkWriter[][];
  readonly #writers: ChunkWriter[];
  readonly #groupBytes: number;
  readonly #groups: RowGroup[] = [];
  #offset = MAGIC.length;
  #rows = 0;
  #bytesRead = 0;

  constructor(path: string, file: ParquetFile) {
    const settings = settingsOf(file);
    this.#elements = file.columns.map(elementOf);
    this.#columns = file.columns.map((column) =>
      leavesOf(column.type).map(
        ({ type, highest }) => new ChunkWriter(type, elementOf({ ...column, type }), settings, highest),
      ),
    );
    this.#writers = this.#columns.flat();
    this.#groupBytes = Math.min(MOST_GROUP_BYTES, file.memory / 6);
    this.#descriptor = openSync(path, 'w');
    writeFileSync(this.#descriptor, MAGIC);
  }

  write(block: ByteBuffer, vectors: Vector[], rows: number): void {
    for (const [column, writers] of this.#columns.entries()) {
      const whole = must(vectors[column]);
      for (const [leaf, writer] of writers.entries()) {
        const vector = whole.leaves?.[leaf] ?? whole;
        writer.write(block, vector, vector.levels?.count ?? rows);
      }
    }
    this.#rows += rows;
    this.#bytesRead += block.length;
    const isFull = this.#rows >= GROUP_ROWS || this.#bytesRead >= this.#groupBytes;
    if (isFull || this.#writers.some((writer) => writer.hasOutgrownDictionary)) this.#endGroup();
  }

  #endGroup(): void {
    if (this.#rows === 0) return;
    const chunks = this.#writers.map((writer) => {
      const { chunk, bytes } = writer.endChunk();
      writeAll(this.#descriptor, bytes);
      const start = this.#offset;
      this.#offset += chunk.end;
      return { ...chunk, start, end: this.#offset };
    });
    this.#groups.push({ rows: this.#rows, chunks });
    this.#rows = 0;
    this.#bytesRead = 0;
  }

  finish(): void {
    this.#endGroup();
    const footer = { columns: this.#elements, metadata: {}, groups: this.#groups, createdBy: CREATED_BY };
    writeFileSync(this.#descriptor, footerBytes(footer));
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
