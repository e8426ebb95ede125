import { stat } from 'node:fs/promises';
import type { Profile } from '../../../jobs/cells/profile.ts';
import { addProfiles, emptyProfile } from '../../../jobs/cells/profile.ts';
import { must } from '../../../jobs/errors.ts';
import type { InputFormat, OutputFormat, SplitRequest, Stretch } from '../format.ts';
import type { InspectedFile, Inspection } from '../inspection.ts';
import type { Seam } from '../join.ts';
import { canBeCut, exactCuts, guessCuts, lineAt } from './cuts.ts';
import { csvWriter } from './engine-writer.ts';
import { csvFormatOf, fetchCsv } from './fetch.ts';
import { inspectCsv } from './inspect.ts';
import { inspectPart } from './own-files.ts';
import { convertToPart, readCsv, surveyCsv } from './reading.ts';
import { csvFileOf } from './writing.ts';

async function split(inspected: InspectedFile, { store, step, exact, signal }: SplitRequest): Promise<Stretch[]> {
  const file = { ...inspected, format: csvFormatOf(inspected) };
  const sized = (bytes: number) => ({ bytes, weight: 2 * bytes });
  if (!step || !canBeCut(file) || file.movesTo) return [sized(file.bytes)];
  const cuts = await (exact ? exactCuts(store, file, step, signal) : guessCuts(store, file, step));
  if (cuts.length === 0) return [sized(file.bytes)];
  return [0, ...cuts].map((start, at) => {
    const end = cuts[at] ?? file.size;
    return { ...sized(end - start), range: { start, end } };
  });
}

function surveyed(file: InspectedFile, surveys: Profile[][]): Inspection {
  const columns = file.columns.map((column, at) => ({
    ...column,
    profile: surveys.reduce((profile, piece) => addProfiles(profile, must(piece[at])), emptyProfile()),
  }));
  return { ...file, columns, evidence: 'whole' };
}

export const csvInput: InputFormat = {
  place: 'line',
  recognise: () => true,
  inspect: (store, file, start, options) => inspectCsv(store, file, must(start), options),
  inspectOwn: async (_, file) => inspectPart(file.size, must(file.published).version),
  scanKey: () => 'csv',
  split: async (file, request) => ({ stretches: await split(file, request), skipped: 0 }),
  survey: surveyCsv,
  async verify(bench, pieces) {
    // A file whose types rest on every row has been read through already.
    await surveyCsv(
      bench,
      pieces.filter(({ guesses }) => guesses?.sample),
    );
  },
  amend: async (_, file, surveys) => surveyed(file, surveys as Profile[][]),
  lineAt,
  fetch: (fetching, piece, _, path) => fetchCsv(fetching, piece, path),
  read: readCsv,
  convert: convertToPart,
};

/** Only the first of the parts that are joined has a header. */
const SEAM: Seam = {
  bodyOf: async (path) => ({ start: 0, end: (await stat(path)).size }),
  ending: () => Buffer.alloc(0),
};

export const csvOutput: OutputFormat = {
  writer: csvWriter,
  inspectWritten: async (_, file, sink) => inspectPart(file.size, sink, csvFileOf(sink).header),
  seam: () => SEAM,
};
