import { isAscii } from 'node:buffer';
import { readBytes, type Store } from '../../../infra/store/store.ts';
import { type InputFile, isSeekable } from '../../sources/archives/member.ts';
import { asUtf8, sourceOf } from '../cells/text.ts';
import type { CsvFormat } from '../inspection.ts';
import { located } from './messages.ts';
import { CsvObstructed } from './obstacles.ts';
import { isRemark } from './odd-lines.ts';
import { readRecords } from './records.ts';
import { RowReader } from './row-reader.ts';

export type CsvFile = InputFile & { label: string; format: CsvFormat };

const WINDOW = 256 * 1024;
const BLOCK_BYTES = 8 * 1024;
const LINES_TO_TRY = 100;
/** In these, a line end is one byte, which is part of no other character. */
const CUTTABLE_ENCODING = /^(utf-8|windows-\d+|iso-8859-\d+|koi8-.|macintosh)$/;

export const canBeCut = ({ format, ...file }: CsvFile): boolean =>
  isSeekable(file) && !format.compression && CUTTABLE_ENCODING.test(format.encoding) && format.layout.width > 1;

/** Only delimiters, quotes and line ends matter to a cut. With all else made ASCII, no byte has to be decoded. */
function outline(bytes: Buffer): Buffer {
  if (isAscii(bytes)) return bytes;
  return Buffer.from(bytes.toString('latin1').replace(/[\x80-\xff]/g, '\x7f'), 'latin1');
}

/** A byte at or after the first row. Text is never shorter as UTF-8. */
const belowHeader = ({ format }: CsvFile) => format.bom + format.layout.firstByte;

/** Bytes that lie `step` apart. Each cut is at the first row after one of them. */
function wantedCuts(file: CsvFile, step: number): number[] {
  const first = belowHeader(file);
  const amount = Math.max(0, Math.round((file.size - first) / step) - 1);
  return Array.from({ length: amount }, (_, at) => first + (at + 1) * step);
}

/** Whether these bytes start with sound rows, and not within a cell or a footer. */
async function startsRows(bytes: Buffer, endsFile: boolean, { layout, own }: CsvFormat): Promise<boolean> {
  const reader = new RowReader(sourceOf([bytes].values()), layout, {
    ends: endsFile ? 'file' : 'anywhere',
    own,
    blockBytes: BLOCK_BYTES,
  });
  try {
    while (reader.count + reader.faults.length === 0 && (await reader.next()));
  } catch (error) {
    if (error instanceof CsvObstructed) return false;
    throw error;
  }
  const [first] = reader.count > 0 ? readRecords(Buffer.from(reader.textOf(0)), layout, true, 1) : [];
  return first !== undefined && reader.lineOf(0) === 0 && reader.faults.length === 0 && !isRemark(first, layout);
}

/**
 * Places about `step` bytes apart where a row seems to start. A line end inside quotes can look the same, so the
 * proof comes later: the first piece starts at a row, and a piece that is read to its end with no quote left open
 * shows that the next one does too.
 */
export async function guessCuts(store: Store, file: CsvFile, step: number): Promise<number[]> {
  const cutAfter = async (start: number) => {
    const end = Math.min(file.size, start + WINDOW);
    const bytes = outline(await readBytes(store, file, { start, end }));
    let tried = 0;
    for (const { index, 0: lineEnd } of bytes.toString('latin1').matchAll(/\r\n?|\n/g)) {
      const next = index + lineEnd.length;
      if (await startsRows(bytes.subarray(next), end === file.size, file.format)) return [start + next];
      if (++tried === LINES_TO_TRY) break;
    }
    return [];
  };
  const cuts = await Promise.all(wantedCuts(file, step).map(cutAfter));
  return [...new Set(cuts.flat())].sort((a, b) => a - b);
}

/** Cuts that are found by reading the file from its start, for when a guess has proved wrong. */
export async function exactCuts(store: Store, file: CsvFile, step: number, signal?: AbortSignal): Promise<number[]> {
  const { layout, own, encoding } = file.format;
  const start = await firstRowByte(store, file);
  async function* outlines() {
    for await (const chunk of store.read(file, { start, end: file.size }, signal))
      yield encoding === 'utf-8' ? chunk : outline(chunk);
  }
  const chunks = outlines();
  const reader = new RowReader(sourceOf(chunks), layout, { ends: 'file', own, lines: layout.firstLine - 1 });
  const wanted = wantedCuts(file, step).reverse();
  const cuts: number[] = [];
  try {
    for (let offset = start; await reader.next().catch(located(file.label, encoding)); offset = start + reader.offset) {
      for (let row = 0; row < reader.count; row++) {
        const cut = offset + reader.startOf(row);
        if (cut >= (wanted.at(-1) ?? Infinity)) cuts.push(cut);
        while (cut >= (wanted.at(-1) ?? Infinity)) wanted.pop();
      }
    }
  } finally {
    await chunks.return(undefined);
  }
  return cuts;
}

async function firstRowByte(store: Store, file: CsvFile): Promise<number> {
  const { encoding, layout } = file.format;
  if (encoding === 'utf-8' || layout.firstByte === 0) return belowHeader(file);
  const top = await readBytes(store, file, { start: 0, end: Math.min(file.size, layout.firstByte) });
  // Each of its characters was one byte.
  return (await asUtf8(top, encoding, true)).toString('utf8', 0, layout.firstByte).length;
}
