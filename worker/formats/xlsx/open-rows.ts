import { createReadStream } from 'node:fs';
import type { ByteRange } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';
import type { ByteBuffer } from '../cells/byte-buffer.ts';
import type { OpenRows } from '../cells/rows.ts';
import type { XlsxFormat } from '../inspection.ts';
import { damaged } from './messages.ts';
import { cellPlace } from './references.ts';
import { RowBlock } from './row-block.ts';
import { RowPicker } from './row-picker.ts';
import { SheetReader, type SheetRow } from './sheet-reader.ts';
import { openWorkbook } from './workbook.ts';

/** A sheet of a workbook on this disk. */
export interface LocalSheet extends XlsxFormat {
  label: string;
  path: string;
  size: number;
  scratch: string;
}

/** Few enough for a block's strings to be collected while they are young. */
const BLOCK_CELLS = 4096;
const LEAST_BLOCK_ROWS = 32;
const BLOCK_CHARACTERS = 2 ** 20;

export async function openSheetRows(local: LocalSheet, block: ByteBuffer): Promise<OpenRows> {
  const { label, path, size, scratch } = local;
  const read = ({ start, end }: ByteRange) => createReadStream(path, { start, end: end - 1 });
  const book = await openWorkbook({ label, size, read }, scratch).catch(damaged(label));
  const reader = new SheetReader(book, must(book.sheets.find(({ name }) => name === local.sheet)));
  const picker = new RowPicker(label, local);
  reader.onMerged = (range) => {
    const lastLine = Number(/\d+$/.exec(range)?.[0]);
    if (lastLine >= local.firstLine) picker.note('merged', () => range);
  };
  reader.onPlaceholder = (line, column) => picker.note('placeholder', () => cellPlace(local.sheet, line, column));

  const blockRows = Math.max(LEAST_BLOCK_ROWS, BLOCK_CELLS / local.width);
  let hasEnded = false;
  async function nextRows(): Promise<SheetRow[] | undefined> {
    if (hasEnded) return undefined;
    const rows: SheetRow[] = [];
    for (let characters = 0; rows.length < blockRows && characters < BLOCK_CHARACTERS; ) {
      const row = await reader.next();
      if (!row) {
        hasEnded = true;
        picker.finish();
        break;
      }
      picker.pick(row, rows);
      characters += row.characters;
    }
    return rows;
  }

  const rows = new RowBlock(local, block, () => nextRows().catch(damaged(label)));
  const close = () => reader.close().finally(() => book.strings.close());
  return { rows, notices: () => picker.notices(), close };
}
