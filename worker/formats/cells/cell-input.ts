import { addProfiles, emptyProfile, type Profile } from '../../../jobs/cells/profile.ts';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import type { InputFormat } from '../format.ts';
import type { Inspection } from '../inspection.ts';
import { onThread } from '../threads.ts';
import { type CellFormat, localOf, unobstructed } from './cell-format.ts';
import { convertToPart } from './convert-to-part.ts';
import { readCells } from './reading.ts';
import { countedFrom } from './row-profiler.ts';

/** Completes a format that holds cells with the ways of surveying and converting that all such formats share. */
export function cellInput(format: CellFormat): InputFormat {
  const { withProfiles = byPlace } = format;
  return {
    ...format,
    survey: (bench, pieces) => survey(format, bench, pieces),
    async verify(bench, pieces) {
      // A file whose types rest on every row has been read through already.
      const unread = pieces.filter(({ guesses }) => guesses?.sample);
      await survey(format, bench, unread);
    },
    amend: async (_, file, surveys) => ({ ...withProfiles(file, surveys as Profile[][]), evidence: 'whole' }),
    learn: (file, profiles) => withProfiles(file, [profilesOf(file), profiles]),
    fetch: (fetching, piece, _, path) => format.fetch(fetching, piece, path),
    read: (bench, scan) => readCells(format, bench, scan),
    convert: (bench, sink, path) => convertToPart(format, bench, sink, path),
  };
}

async function survey(format: CellFormat, bench: Workbench, pieces: Piece[]): Promise<Profile[][]> {
  const inputs = pieces.map((piece) => ({
    source: localOf(bench, piece).source,
    width: piece.file.width,
    options: must(piece.guesses?.sample).options,
  }));
  const bytes = sum(pieces, (piece) => localOf(bench, piece).bytes);
  const results = await onThread('profileCells', inputs, bytes, bench.signal);
  const surveys: Profile[][] = [];
  for (const [at, piece] of pieces.entries()) {
    const { profiles } = await unobstructed(format, bench.store, piece, must(results[at]));
    surveys.push(countedFrom(piece.range?.start ?? 0, profiles));
  }
  return surveys;
}

const profilesOf = ({ columns }: Inspection) =>
  columns.map((column) => (column.kind === 'cells' ? column.profile : emptyProfile()));

function byPlace(file: Inspection, surveys: Profile[][]): Inspection {
  const columns = file.columns.map((column, at) => ({
    ...column,
    profile: surveys.reduce((profile, piece) => addProfiles(profile, must(piece[at])), emptyProfile()),
  }));
  return { ...file, columns };
}
