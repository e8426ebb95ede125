import type { Store } from '../../../infra/store/store.ts';
import type { Profile } from '../../../jobs/cells/profile.ts';
import { must } from '../../../jobs/errors.ts';
import { wrongGuess } from '../../../jobs/guesses.ts';
import type { BadRows } from '../../tasks/bad-rows.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { RowCounts } from '../../tasks/tallies.ts';
import type { Fetching, Local, Workbench } from '../../tasks/workbench.ts';
import type { InputFormat } from '../format.ts';
import type { Inspection } from '../inspection.ts';
import type { RowSource } from '../row-sources.ts';
import type { Result } from './thread-work.ts';

export interface LocalCells extends Local {
  source: RowSource;
  /** About how much text it is. */
  bytes: number;
  /** Its cells as typed columns, once the engine has needed them. */
  typed?: { path: string; counts: RowCounts };
}

/** What a format that holds cells says for itself. `cellInput` adds all the rest of an `InputFormat`. */
export interface CellFormat
  extends Omit<InputFormat, 'survey' | 'verify' | 'amend' | 'learn' | 'fetch' | 'read' | 'convert'>,
    Required<Pick<BadRows, 'badRowNotice'>> {
  fetch(fetching: Fetching, piece: Piece, path: string): Promise<LocalCells>;
  /** The inspection of a file whose stretches show these profiles, where those are not simply one for each column. */
  withProfiles?(file: Inspection, shown: Profile[][]): Inspection;
  /** For rows that throw `Obstructed`. */
  obstacles?: {
    /** Whether a cut in the wrong place could have caused it. */
    mayBeCut(obstacle: string): boolean;
    errorOf(piece: Piece, obstacle: string, line: number): Error;
  };
}

export const localOf = (bench: Workbench, piece: Piece) => must(bench.fetched.pieces.get(piece)) as LocalCells;

export const firstLineOf = async (format: CellFormat, store: Store, { file, range }: Piece): Promise<number> =>
  (await format.lineAt?.(store, file, range?.start ?? 0)) ?? 1;

/** The result of a piece that could be read as far as it was wanted. */
export async function unobstructed<T>(format: CellFormat, store: Store, piece: Piece, result: Result<T>) {
  if (!('obstacle' in result)) return result;
  const { mayBeCut, errorOf } = must(format.obstacles);
  if (piece.guesses?.cuts && mayBeCut(result.obstacle)) throw wrongGuess({ about: 'cuts' });
  throw errorOf(piece, result.obstacle, (await firstLineOf(format, store, piece)) + result.line);
}
