import { stat } from 'node:fs/promises';
import { writeLocal } from '../../../infra/store/local-file.ts';
import type { Content, Pinned, Store } from '../../../infra/store/store.ts';
import { isOnDisk, storedSizeOf } from '../../sources/archives/member.ts';
import { compressionOf, decompressed, USUAL_EXPANSION } from '../../sources/compression.ts';
import { type ResolvedFile, whereNow } from '../../sources/resolved-file.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { Fetching } from '../../tasks/workbench.ts';
import type { Stretch } from '../format.ts';
import { type Coding, HEAD_BYTES, type InspectedFile } from '../inspection.ts';
import type { RowSource } from '../row-sources.ts';
import type { LocalCells } from './cell-format.ts';
import { lineEndsBefore } from './line-ends.ts';
import { firstBytes, type LocalText, rowBytes } from './text.ts';

// What the formats whose files are lines of text do alike in the store.

/** The end of a file is sampled too: totals stand there, and the latest dates of a sorted file. */
export const TAIL_BYTES = 8 * 1024;
/** A preview looks at no more text than this. */
const PREVIEW_BYTES = 4 * 2 ** 20;
const PLAIN_TEXT = { compression: undefined, encoding: 'utf-8', bom: 0, skip: 0 };
const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** The encoding that a byte order mark names, and that mark's length. */
export function markedEncodingOf(bytes: Buffer): { encoding: string | undefined; bom: number } {
  const start = bytes.toString('hex', 0, 3);
  const [mark = '', encoding] = MARKS.find(([hex]) => start.startsWith(hex)) ?? [];
  return { encoding, bom: mark.length / 2 };
}

/** The first bytes of a file, decompressed, and whether they are all. `start` is what was read of it first. */
export async function headOf(
  store: Store,
  file: ResolvedFile,
  start: Buffer,
  size: number,
): Promise<{ bytes: Buffer; whole: boolean }> {
  const compression = compressionOf(start);
  if (!compression && size === HEAD_BYTES) return { bytes: start, whole: file.size <= size };
  return firstBytes(decompressed(store.read(file), { ...file, compression }), size);
}

export function stretchesOf(file: InspectedFile, cuts: number[]): Stretch[] {
  const sized = (bytes: number) => ({ bytes, weight: 2 * bytes });
  if (cuts.length === 0) return [sized(file.bytes)];
  return [0, ...cuts].map((start, at) => {
    const end = cuts[at] ?? file.size;
    return { ...sized(end - start), range: { start, end } };
  });
}

type Stored = Coding & Pick<LocalText, 'skip' | 'isOwn'> & { inline?: string | undefined };

/** Brings a piece's text within reach. What has to be copied goes to `path`. */
export async function fetchText(
  { store, signal, pathInPlace }: Fetching,
  piece: Piece,
  { inline, ...coding }: Stored,
  path: string,
): Promise<LocalText> {
  const file = await whereNow(store, piece.file);
  const { start, end } = piece.range ?? { start: 0, end: file.size };
  const top = start === 0 ? {} : { bom: 0, skip: 0 };
  const ends = end === file.size ? 'file' : 'piece';
  const stored: LocalText = { ...coding, ...top, label: file.label, size: storedSizeOf(file), path, start, end, ends };
  const copy = async (content: Content | Buffer, changes: Partial<LocalText> = {}) => {
    await writeLocal(path, content, { signal });
    return { ...stored, ...changes, start: 0, end: (await stat(path)).size };
  };

  if (inline !== undefined) return copy(Buffer.from(inline));
  if (piece.take) {
    const { bytes, whole } = await firstBytes(
      rowBytes(store.read(file, undefined, signal), stored, signal),
      PREVIEW_BYTES,
    );
    return copy(bytes, { ...PLAIN_TEXT, ends: whole ? 'file' : 'anywhere' });
  }
  if (!isOnDisk(file)) return copy(store.read(file, piece.range, signal));
  return { ...stored, path: pathInPlace(file) };
}

export function localCellsOf(text: RowSource & LocalText): LocalCells {
  return { path: text.path, source: text, bytes: (text.end - text.start) * (text.compression ? USUAL_EXPANSION : 1) };
}

export const lineAt = async (store: Store, file: Pinned, byte: number): Promise<number> =>
  1 + (await lineEndsBefore(store, file, byte));
