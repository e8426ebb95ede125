import type { Store } from '../../../infra/store/store.ts';
import { hasCode, must } from '../../../jobs/errors.ts';
import { type ResolvedFile, whereNow } from '../../sources/resolved-file.ts';
import type { Survey, WrittenPart } from '../../tasks/results.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import type { DatasetFormat, PartFormat } from '../format.ts';
import type { InspectedFile, Inspection } from '../inspection.ts';
import { columnStatistics } from './column-statistics.ts';
import { parquetWriter } from './engine-writer.ts';
import { parquetFragments } from './fragments.ts';
import { inspectParquet } from './inspect.ts';
import { int96Unit } from './int96.ts';
import { parquetSeam } from './join.ts';
import { localFooter } from './local-files.ts';
import { fetchParquet, parquetFormatOf, readParquet } from './reading.ts';
import { maySplice, splice } from './splice.ts';
import { byRowGroups } from './split.ts';
import { partBounds } from './statistics.ts';
import { verifyParquet } from './verify.ts';

function scanKey(file: InspectedFile): unknown {
  const { int96, decoded, index } = parquetFormatOf(file);
  // The engine matches the columns of several files by name, in any letter case.
  const hasTwins = new Set(file.columns.map(({ name }) => name.toLowerCase())).size < file.columns.length;
  return [
    int96,
    decoded,
    index?.step,
    hasTwins && file.location,
    file.columns.map((column) => [column.name, 'type' in column && column.type]),
  ];
}

async function inspectWhereNow(store: Store, file: ResolvedFile): Promise<Inspection> {
  try {
    return await inspectParquet(store, file);
  } catch (error) {
    if (!hasCode(error, 'input_changed') || file.movesTo === undefined) throw error;
    return inspectParquet(store, await whereNow(store, file));
  }
}

async function survey(bench: Workbench, pieces: Piece[]): Promise<Survey[]> {
  const units: Survey[] = [];
  for (const piece of pieces) units.push(await int96Unit(bench, piece));
  return units;
}

export const parquetInput: DatasetFormat = {
  place: 'row',
  names: /\.(parquet|parq|pq)$/i,
  recognise: (start) => start.toString('latin1', 0, 5) === 'PAR1\x15',
  inspect: inspectWhereNow,
  inspectOwn: inspectWhereNow,
  scanKey,
  split: async (file, request) => byRowGroups(must(file.groups), request),
  survey,
  verify: verifyParquet,
  amend: (store, file, units) => inspectParquet(store, file, units.includes('ns') ? 'ns' : 'us'),
  statistics: columnStatistics,
  fetch: fetchParquet,
  read: readParquet,
  splicing: { isPossible: maySplice, splice },
};

async function boundsOf(path: string, sink: PartSink): Promise<WrittenPart['bounds']> {
  const { footer } = await localFooter(path);
  return partBounds(sink, footer.columns, footer.groups);
}

export const parquetOutput: PartFormat = {
  writer: parquetWriter,
  boundsOf,
  inspectWritten: inspectWhereNow,
  seam: parquetSeam,
  fragments: parquetFragments,
};
