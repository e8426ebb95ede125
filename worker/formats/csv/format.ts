import { stat } from 'node:fs/promises';
import { must } from '../../../jobs/errors.ts';
import { storedColumns } from '../../../jobs/records/partition-values.ts';
import { cellInput } from '../cells/cell-input.ts';
import type { DatasetFormat, OutputFormat, SplitRequest, Stretch } from '../format.ts';
import type { InspectedFile } from '../inspection.ts';
import type { Seam } from '../join.ts';
import { canBeCut, exactCuts, guessCuts, lineAt } from './cuts.ts';
import { csvWriter } from './engine-writer.ts';
import { csvFormatOf, fetchCsv } from './fetch.ts';
import { csvFragments } from './fragments.ts';
import { inspectCsv } from './inspect.ts';
import { badRowNotice, obstacleError } from './messages.ts';
import { inspectPart } from './own-files.ts';
import type { Obstacle } from './text.ts';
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
    return inspectPart(file.size, { ...version, columns: storedColumns(version.columns, part.partitionValues) });
  },
};

/** Only the first of the parts that are joined has a header. Gzip files, too, can simply follow each other. */
const SEAM: Seam = {
  bodyOf: async (path) => ({ start: 0, end: (await stat(path)).size }),
  ending: () => Buffer.alloc(0),
};

export const csvOutput: OutputFormat = {
  writer: csvWriter,
  inspectWritten: async (_, file, sink) => inspectPart(file.size, sink, csvFileOf(sink).header),
  seam: () => SEAM,
  fragments: csvFragments,
};
