import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import type { CountedNotice } from '../../../jobs/file-findings.ts';
import { type CsvOutputFile, CsvWriter } from '../csv/row-writer.ts';
import { type ParquetFile, ParquetWriter } from '../parquet/writing/file-writer.ts';
import { openRows, type RowSource } from '../row-sources.ts';
import { ByteBuffer } from './byte-buffer.ts';
import { type Converted, Converter, type PieceSettings } from './conversion.ts';
import { profilerOf } from './row-profiler.ts';
import { type AnyRows, Obstructed, type RowWriter } from './rows.ts';

// The work on cells that takes a core. It is given and answered as plain data, so that a thread can do it.

/** Pieces that become one file. */
export interface Conversion {
  path: string;
  file: CsvOutputFile | ParquetFile;
  inputs: { source: RowSource; settings: PieceSettings }[];
}

/** What came of reading a piece. The work stops at the first piece that could not be read through. */
export type Result<T> = { obstacle: string; line: number } | (T & { notices: CountedNotice[] });

/**
 * The reader and the writer that were used last. Once no object of a class is left, V8 forgets the class and drops all
 * code that it has compiled for it, so that the next piece would start slowly again.
 */
const keptWarm: { rows?: AnyRows; converter?: Converter; writer?: RowWriter } = {};

/** One block serves all the pieces of one call, so that small files cost no allocation each. */
async function reading<T>(
  source: RowSource,
  block: ByteBuffer,
  use: (rows: AnyRows) => Promise<T>,
): Promise<Result<T>> {
  const { rows, notices, close } = await openRows(source, block);
  keptWarm.rows = rows;
  try {
    const result = await use(rows);
    return { ...result, notices: notices() };
  } catch (error) {
    if (error instanceof Obstructed) return { obstacle: error.obstacle, line: error.line };
    throw error;
  } finally {
    await close();
  }
}

export async function convertCells(conversions: Conversion[], check: () => void): Promise<Result<Converted>[]> {
  const block = new ByteBuffer(0);
  const results: Result<Converted>[] = [];
  let last: Converter | undefined;
  for (const { path, file, inputs } of conversions) {
    const writer = file.kind === 'csv' ? new CsvWriter(path, file) : new ParquetWriter(path, file);
    keptWarm.writer = writer;
    try {
      for (const { source, settings } of inputs) {
        const converter = last?.suits(settings) ? last : new Converter(settings);
        last = converter;
        keptWarm.converter = converter;
        const result = await reading(source, block, (rows) => converter.convert(rows, settings, writer, check));
        results.push(result);
        if ('obstacle' in result || result.failed || result.surprise) return results;
      }
      writer.finish();
    } finally {
      writer.close();
    }
  }
  return results;
}

export async function profileCells(
  inputs: { source: RowSource; width: number; options: CellOptions }[],
  check: () => void,
): Promise<Result<{ profiles: Profile[] }>[]> {
  const block = new ByteBuffer(0);
  const results: Result<{ profiles: Profile[] }>[] = [];
  for (const { source, width, options } of inputs) {
    const result = await reading(source, block, async (rows) => {
      const profiler = profilerOf(rows, width, options);
      while (await rows.next()) {
        check();
        profiler.observe();
      }
      return { profiles: profiler.profiles() };
    });
    results.push(result);
    if ('obstacle' in result) break;
  }
  return results;
}
