import { stat } from 'node:fs/promises';
import { ByteBuffer } from '../cells/byte-buffer.ts';
import type { OpenRows, Rows } from '../cells/rows.ts';
import type { PlainTable } from '../format.ts';
import { csvFormatOf } from './fetch.ts';
import { openCsvRows } from './open-rows.ts';
import { inspectOwnCsv } from './own-files.ts';

export async function openPlainTable({ path, columns }: PlainTable): Promise<OpenRows<Rows>> {
  const { size } = await stat(path);
  const { layout, encoding, bom } = csvFormatOf(inspectOwnCsv(size, { columns, output: { format: 'csv' } }));
  const file = { label: path, path, size, start: 0, end: size, encoding, bom, skip: layout.firstByte };
  const extent = { ends: 'file', own: true, lines: 1 } as const;
  return openCsvRows({ kind: 'csv', ...file, ends: 'file', rules: layout, extent }, new ByteBuffer(0));
}
