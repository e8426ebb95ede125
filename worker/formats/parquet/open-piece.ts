import type { Store } from '../../../infra/store/store.ts';
import { whereNow } from '../../sources/resolved-file.ts';
import type { Piece, TaskFile } from '../../tasks/streams.ts';
import type { Footer, RowGroup } from './footer.ts';
import { readFooter } from './footer-reading.ts';

/** A piece's file where it lies now, its footer, and those of the footer's row groups that the piece has. */
export async function openPiece(
  store: Store,
  piece: Piece,
): Promise<{ file: TaskFile; footer: Footer; groups: RowGroup[] }> {
  const file = await whereNow(store, piece.file);
  const footer = await readFooter(store, file, file.label);
  return { file, footer, groups: footer.groups.slice(piece.groups?.from, piece.groups?.before) };
}
