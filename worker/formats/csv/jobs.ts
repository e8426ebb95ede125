import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import { ByteBuffer } from '../cells/byte-buffer.ts';
import type { Converted, Orders } from '../cells/conversion.ts';
import { Converter } from '../cells/conversion.ts';
import { RowProfiler } from '../cells/row-profiler.ts';
import type { ParquetFile } from '../parquet/writing/file-writer.ts';
import { ParquetWriter } from '../parquet/writing/file-writer.ts';
import type { RowRules } from './odd-lines.ts';
import type { Extent, Oddities } from './row-picker.ts';
import { RowReader } from './row-reader.ts';
import { type CsvOutputFile, CsvWriter } from './row-writer.ts';
import type { LocalText, Obstacle } from './text.ts';
import { openText, Unreadable } from './text.ts';

// The work on CSV text that takes a core. It is given and answered as plain data, so that a thread can do it.

/** A piece of a CSV file, within reach. */
export interface CsvText extends LocalText {
  rules: RowRules;
  extent: Extent;
}

/** Pieces that become one file. */
export interface Conversion {
  path: string;
  file: CsvOutputFile | ParquetFile;
  inputs: { text: CsvText; orders: Orders }[];
}

/** What came of reading a piece. The job stops at the first piece that could not be read through. */
export type Result<T> = { obstacle: Obstacle; line: number } | (T & { oddities: Oddities });

/** One block serves all the pieces of a job, so that small files cost no allocation each. */
async function reading<T>(text: CsvText, block: ByteBuffer, use: (rows: RowReader) => Promise<T>): Promise<Result<T>> {
  const { source, close } = openText(text);
  try {
    const rows = new RowReader(source, text.rules, text.extent, block);
    const result = await use(rows);
    return { ...result, oddities: rows.oddities };
  } catch (error) {
    if (error instanceof Unreadable) return { obstacle: error.obstacle, line: error.line };
    throw error;
  } finally {
    await close();
  }
}

export async function convertCsv(conversions: Conversion[], check: () => void): Promise<Result<Converted>[]> {
  const block = new ByteBuffer(0);
  const results: Result<Converted>[] = [];
  let converter: Converter | undefined;
  for (const { path, file, inputs } of conversions) {
    const writer = file.kind === 'csv' ? new CsvWriter(path, file) : new ParquetWriter(path, file);
    try {
      for (const { text, orders } of inputs) {
        const own = converter?.suits(orders) ? converter : new Converter(orders);
        converter = own;
        const result = await reading(text, block, (rows) => own.convert(rows, orders, writer, check));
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

export async function profileCsv(
  inputs: { text: CsvText; options: CellOptions }[],
  check: () => void,
): Promise<Result<{ profiles: Profile[] }>[]> {
  const block = new ByteBuffer(0);
  const results: Result<{ profiles: Profile[] }>[] = [];
  for (const { text, options } of inputs) {
    const profiler = new RowProfiler(text.rules.width, options);
    const result = await reading(text, block, async (rows) => {
      while (await rows.next()) {
        check();
        profiler.observe(rows);
      }
      return { profiles: profiler.profiles() };
    });
    results.push(result);
    if ('obstacle' in result) break;
  }
  return results;
}
