import type { ByteBuffer } from './cells/byte-buffer.ts';
import type { OpenRows } from './cells/rows.ts';
import { type CsvText, openCsvRows } from './csv/open-rows.ts';
import { type JsonText, openJsonRows } from './jsonl/open-rows.ts';
import type { LocalSheet } from './xlsx/open-rows.ts';

/** A piece of a file that holds cells, within reach of a thread. */
export type RowSource = CsvText | JsonText | LocalSheet;

export async function openRows(source: RowSource, block: ByteBuffer): Promise<OpenRows> {
  switch (source.kind) {
    case 'jsonl':
      return openJsonRows(source, block);
    case 'csv':
      return openCsvRows(source, block);
    case 'xlsx':
      return (await import('./xlsx/open-rows.ts')).openSheetRows(source, block);
  }
}
