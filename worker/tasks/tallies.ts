import { sum } from '../../jobs/collections.ts';
import type { Tally } from '../../jobs/records/version.ts';

export type RowCounts = Omit<Tally, 'source'>;
export type PieceCounts = RowCounts & { location: string };

export interface TaskTally extends Tally {
  /** `passed` is not known where the engine has dropped rows of several files in one go. */
  files: { location: string; read: number; passed?: number | undefined }[];
}

/** Of pieces that were read together. `later` are the rows that the engine then dropped, of any of them. */
export function tallyOf(source: number, pieces: PieceCounts[], later = { filtered: 0, rejected: 0 }): TaskTally {
  const dropped = later.filtered + later.rejected;
  const isExact = dropped === 0 || pieces.length === 1;
  return {
    source,
    read: sum(pieces, ({ read }) => read),
    filtered: sum(pieces, ({ filtered }) => filtered) + later.filtered,
    rejected: sum(pieces, ({ rejected }) => rejected) + later.rejected,
    files: pieces.map(({ location, read, filtered, rejected }) => ({
      location,
      read,
      passed: isExact ? read - filtered - rejected - dropped : undefined,
    })),
  };
}

/** Of a piece whose footer states its rows. */
export const statedCounts = (piece: {
  file: { location: string };
  groups?: { rows: number } | undefined;
  share?: { rows: number } | undefined;
}): PieceCounts => ({
  location: piece.file.location,
  read: (piece.share ?? piece.groups)?.rows ?? 0,
  filtered: 0,
  rejected: 0,
});
