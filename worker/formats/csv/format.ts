import { must } from '../../../jobs/errors.ts';
import { storedColumns } from '../../../jobs/records/partition-values.ts';
import { cellInput } from '../cells/cell-input.ts';
import { lineAt, stretchesOf } from '../cells/text-files.ts';
import type { DatasetFormat, PartFormat, SplitRequest, Stretch } from '../format.ts';
import type { InspectedFile } from '../inspection.ts';
import { END_TO_END } from '../join.ts';
import { canBeCut, exactCuts, guessCuts } from './cuts.ts';
import { csvWriter } from './engine-writer.ts';
import { csvFormatOf, fetchCsv } from './fetch.ts';
import { csvFragments } from './fragments.ts';
import { inspectCsv } from './inspect.ts';
import { badRowNotice, obstacleError } from './messages.ts';
import type { Obstacle } from './obstacles.ts';
import { inspectOwnCsv } from './own-files.ts';
import { csvFileOf } from './writing.ts';

async function split(inspected: InspectedFile, { store, step, exact, signal }: SplitRequest): Promise<Stretch[]> {
  const file = { ...inspected, format: csvFormatOf(inspected) };
  if (!step || !canBeCut(file) || file.movesTo) return stretchesOf(inspected, []);
  return stretchesOf(inspected, await (exact ? exactCuts(store, file, step, signal) : guessCuts(store, file, step)));
}

const cells = cellInput({
  place: 'line',
  recognise: () => true,
  inspect: (store, file, start, options) => inspectCsv(store, file, must(start), options),
  scanKey: () => 'csv',
  split: async (file, request) => ({ stretches: await split(file, request), skipped: 0 }),
  lineAt,
  fetch: fetchCsv,
  badRowNotice,
  obstacles: {
    // A cut in the wrong place looks like an unclosed quote.
    mayBeCut: (obstacle) => obstacle !== 'encoding',
    errorOf: ({ file }, obstacle, line) =>
      obstacleError(file.label, obstacle as Obstacle, line, csvFormatOf(file).encoding),
  },
});

export const csvInput: DatasetFormat = {
  ...cells,
  async inspectOwn(_, file) {
    const { version, part } = must(file.published);
    return inspectOwnCsv(file.size, { ...version, columns: storedColumns(version.columns, part.partitionValues) });
  },
};

export const csvOutput: PartFormat = {
  writer: csvWriter,
  inspectWritten: async (_, file, sink) => inspectOwnCsv(file.size, sink, csvFileOf(sink).header),
  // Only the first of the parts that are joined has a header.
  seam: () => END_TO_END,
  fragments: csvFragments,
};
