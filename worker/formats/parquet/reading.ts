import { symlink } from 'node:fs/promises';
import { must } from '../../../jobs/errors.ts';
import { readsOf } from '../../../jobs/plan/flow.ts';
import { fileScope } from '../../engine/scan-sql.ts';
import { isOnDisk } from '../../sources/archives/member.ts';
import { checkUnchanged } from '../../sources/resolved-file.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import { statedCounts } from '../../tasks/tallies.ts';
import type { Fetching, Local, Workbench } from '../../tasks/workbench.ts';
import type { Scan, TypedRows } from '../format.ts';
import type { FileFormat, ParquetFormat } from '../inspection.ts';
import { typedSlotOf } from '../piece-statistics.ts';
import { copySparsely } from './byte-ranges.ts';
import { chunkPlaces, type Footer } from './footer.ts';
import { openPiece } from './open-piece.ts';
import { checkSums } from './page-checks.ts';
import { parquetScan } from './scan-sql.ts';

export const parquetFormatOf = ({ format }: { format?: FileFormat | undefined }): ParquetFormat =>
  must(format?.kind === 'parquet' ? format : undefined);

export async function fetchParquet(
  { store, signal, pathInPlace }: Fetching,
  piece: Piece,
  stream: FileStream,
  path: string,
): Promise<Local> {
  const { file, footer: whole, groups } = await openPiece(store, piece);
  const footer = { ...whole, groups };
  const leaves = leavesToFetch(footer, piece, stream);
  // It is read through a link, since the engine would take some characters of its own name for a glob.
  if (piece.groups?.all && isOnDisk(file)) await symlink(pathInPlace(file), path);
  else await copySparsely(store, file, footer, leaves, path, signal);
  // A preview reads too little to be worth a check.
  if (piece.take) return { path };
  await checkSums(path, file.label, footer, leaves, signal).catch(async (error) => {
    // A file that changes under the check is not damaged.
    await checkUnchanged(store, [file]);
    throw error;
  });
  return { path };
}

/** The places of the chunks that the stream reads. */
function leavesToFetch(footer: Footer, piece: Piece, stream: FileStream): number[] {
  const places = chunkPlaces(footer.columns);
  const wanted = readsOf(stream.projection).flatMap(({ column }) => {
    const slot = typedSlotOf(piece, column);
    return slot ? (places[slot.at] ?? []) : [];
  });
  // With no column to read, the engine still reads the first to count the rows.
  return wanted.length > 0 ? [...new Set(wanted)] : (places[0] ?? []);
}

export async function readParquet({ fetched }: Workbench, { pieces, numbered }: Scan): Promise<TypedRows> {
  const [{ file, drop, take, share }] = pieces;
  const stretches = pieces.map((piece) => ({
    path: must(fetched.pieces.get(piece)).path,
    format: parquetFormatOf(piece.file),
    firstRow: piece.groups?.firstRow ?? 0,
  }));
  const stored = parquetScan(stretches, file.width, numbered);
  const all = share
    ? `${stored} WHERE file_row_number BETWEEN ${share.first} AND ${share.first + share.rows - 1}`
    : stored;
  const wanted = take ? `${all} LIMIT ${take}` : all;
  return {
    from: drop ? `SELECT *, row_number() OVER () AS _row FROM (${wanted})` : wanted,
    scope: fileScope(pieces),
    dropped: drop?.map(([first, before]) => `(_row > ${first} AND _row <= ${before})`).join(' OR '),
    counts: pieces.map(statedCounts),
  };
}
