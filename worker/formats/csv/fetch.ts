import { must } from '../../../jobs/errors.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { Fetching } from '../../tasks/workbench.ts';
import type { LocalCells } from '../cells/cell-format.ts';
import { fetchText, localCellsOf } from '../cells/text-files.ts';
import type { CsvFormat, FileFormat } from '../inspection.ts';
import { located } from './messages.ts';

export const csvFormatOf = ({ format }: { format?: FileFormat | undefined }): CsvFormat =>
  must(format?.kind === 'csv' ? format : undefined);

export async function fetchCsv(fetching: Fetching, piece: Piece, path: string): Promise<LocalCells> {
  const { kind, layout, own, ...coding } = csvFormatOf(piece.file);
  const stored = { ...coding, skip: layout.firstByte, isOwn: own };
  const text = await fetchText(fetching, piece, stored, path).catch(located(piece.file.label, coding.encoding));
  const extent = { ends: text.ends, own, lines: piece.range?.start ? 0 : layout.firstLine - 1 };
  return localCellsOf({ ...text, kind, rules: layout, extent });
}
