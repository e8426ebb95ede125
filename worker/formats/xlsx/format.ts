import { dirname } from 'node:path';
import { writeLocal } from '../../../infra/store/local-file.ts';
import { must } from '../../../jobs/errors.ts';
import { quoted } from '../../../jobs/wording.ts';
import { isOnDisk } from '../../sources/archives/member.ts';
import { startsAsZip } from '../../sources/zip.ts';
import { cellInput } from '../cells/cell-input.ts';
import type { InputFormat } from '../format.ts';
import type { FileFormat, XlsxFormat } from '../inspection.ts';
import { badRowNotice } from './messages.ts';
import { isCompoundFile } from './other-kinds.ts';
import { cellPlace } from './references.ts';

/** A workbook's cells take about this many times its size to read. */
const USUAL_EXPANSION = 8;

const xlsxFormatOf = ({ format }: { format: FileFormat }): XlsxFormat =>
  must(format.kind === 'xlsx' ? format : undefined);

/** The name of a zip's first member starts at this byte. */
const FIRST_NAME_AT = 30;
const startsAsWorkbook = (start: Buffer) =>
  startsAsZip(start) &&
  /^(\[Content_Types\]\.xml|_rels\/|docProps\/|xl\/)/.test(start.toString('latin1', FIRST_NAME_AT, 2 * FIRST_NAME_AT));

export const xlsxInput: InputFormat = cellInput({
  place: 'row',
  placeIn(file, line, at) {
    const { sheet, left } = xlsxFormatOf(file);
    return at === undefined ? `row ${line} of sheet ${quoted(sheet)}` : cellPlace(sheet, line, left + at);
  },
  names: /\.xls[xm]$/i,
  recognise: (start) => startsAsWorkbook(start) || isCompoundFile(start),
  inspect: async (store, file, _, options, scratch) =>
    (await import('./inspect.ts')).inspectWorkbook(store, file, options, scratch),
  scanKey: () => 'xlsx',
  // A sheet is compressed as a whole, so it cannot be entered in the middle.
  split: async ({ bytes }) => ({ stretches: [{ bytes, weight: bytes }], skipped: 0 }),
  async fetch({ store, signal, pathInPlace }, { file }, copy) {
    if (!isOnDisk(file)) await writeLocal(copy, store.read(file, undefined, signal), { signal });
    const path = isOnDisk(file) ? pathInPlace(file) : copy;
    const source = { ...xlsxFormatOf(file), label: file.label, size: file.size, path, scratch: dirname(copy) };
    return { path, source, bytes: file.size * USUAL_EXPANSION };
  },
  badRowNotice,
});
