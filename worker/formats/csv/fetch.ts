import { stat } from 'node:fs/promises';
import { writeLocal } from '../../../infra/store/local-file.ts';
import { isRemote } from '../../../infra/store/location.ts';
import type { Content } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';
import { USUAL_EXPANSION } from '../../sources/compression.ts';
import { whereNow } from '../../sources/resolved-file.ts';
import type { Piece } from '../../tasks/task.ts';
import type { Fetching } from '../../tasks/workbench.ts';
import type { LocalCells } from '../cells/cell-format.ts';
import type { CsvFormat, FileFormat } from '../inspection.ts';
import { located } from './messages.ts';
import type { CsvText } from './open-rows.ts';
import type { Extent } from './row-picker.ts';
import { firstBytes, rowBytes } from './text.ts';

/** A preview looks at no more text than this. */
const PREVIEW_BYTES = 4 * 2 ** 20;
const PLAIN_TEXT = { compression: undefined, encoding: 'utf-8', bom: 0, skip: 0 };

export const csvFormatOf = ({ format }: { format?: FileFormat | undefined }): CsvFormat =>
  must(format?.kind === 'csv' ? format : undefined);

export async function fetchCsv(
  { store, signal, readInPlace }: Fetching,
  piece: Piece,
  path: string,
): Promise<LocalCells> {
  const { layout, own, inline, compression, encoding, bom } = csvFormatOf(piece.file);
  const file = await whereNow(store, piece.file);
  const { start, end } = piece.range ?? { start: 0, end: file.size };
  const top = start === 0 ? { bom, skip: layout.firstByte } : { bom: 0, skip: 0 };
  const extent: Extent = {
    ends: end === file.size ? 'file' : 'piece',
    own,
    lines: start === 0 ? layout.firstLine - 1 : 0,
  };
  const stored: CsvText = {
    kind: 'csv',
    label: file.label,
    size: file.size,
    compression,
    isOwn: own,
    encoding,
    ...top,
    path,
    start,
    end,
    rules: layout,
    extent,
  };
  const copy = async (content: Content | Buffer, changes: Partial<CsvText>) => {
    await writeLocal(path, content, { signal });
    return { ...stored, ...changes, start: 0, end: (await stat(path)).size };
  };

  let text: CsvText;
  if (inline !== undefined) text = await copy(Buffer.from(inline), {});
  else if (piece.take) {
    const { bytes, whole } = await firstBytes(
      rowBytes(store.read(file, undefined, signal), stored, signal),
      PREVIEW_BYTES,
    ).catch(located(file.label, encoding));
    text = await copy(bytes, { ...PLAIN_TEXT, extent: { ...extent, ends: whole ? 'file' : 'anywhere' } });
  } else if (isRemote(file.location)) text = await copy(store.read(file, piece.range, signal), {});
  else text = { ...stored, path: readInPlace(file) };
  return { path: text.path, source: text, bytes: (text.end - text.start) * (text.compression ? USUAL_EXPANSION : 1) };
}
