import type { PartRows } from '../formats/format.ts';
import { commonFormat } from '../formats/registry.ts';
import { takeSelectionStep } from './compare-rows.ts';
import { countRows, exampleRows } from './count-rows.ts';
import { verifyPieces } from './find-faults.ts';
import { keyRanges, rankKeys, sampleKeys } from './key-ranges.ts';
import { match, probe } from './match-keys.ts';
import { cutIntoFragments, type LocalFragment } from './partition-by/cut.ts';
import { locatePieces } from './partition-by/values.ts';
import type { TaskResult } from './results.ts';
import { fileStreams } from './streams.ts';
import { census, firstRows, surveyPieces } from './survey.ts';
import { type PartSink, piecesIn, type Task } from './task.ts';
import type { Workbench } from './workbench.ts';
import { type LocalBucket, regroup, writeBuckets } from './write-buckets.ts';
import { writePart } from './write-part.ts';

/** A task's answers, and what it has written but not yet stored. */
export type Computed = Partial<Omit<TaskResult, 'buckets' | 'fragments'>> & {
  part?: PartRows;
  buckets?: LocalBucket[];
  fragments?: LocalFragment[] | undefined;
};

/** Does what the task's sink asks for. A part, or the fragments of parts, go to `path`. */
export async function compute(bench: Workbench, path: string): Promise<Computed> {
  const { sink } = bench.task;
  switch (sink.kind) {
    case 'part':
      return computePart(bench, sink, path);
    case 'cut':
      return { fragments: await cutIntoFragments(bench, sink, path) };
    case 'locate':
      return { located: await locatePieces(bench, sink.columns) };
    case 'buckets':
      return { buckets: await writeBuckets(bench, sink) };
    case 'regroup':
      return { buckets: await regroup(bench, sink.files) };
    case 'select':
      return { buckets: await takeSelectionStep(bench, sink) };
    case 'probe':
      return { buckets: await probe(bench, sink) };
    case 'match':
      return match(bench, sink);
    case 'sample':
      return { sample: await sampleKeys(bench, sink.operation) };
    case 'order':
      return { keyRanges: await keyRanges(bench, sink.operation) };
    case 'rank':
      return { ranks: await rankKeys(bench, sink) };
    case 'rows':
      return { rows: await firstRows(bench, sink.limit) };
    case 'census':
      return { census: await census(bench, sink.bounds) };
    case 'count':
      return { counts: await countRows(bench) };
    case 'examples':
      return { examples: await exampleRows(bench) };
    case 'survey':
      return { surveys: await surveyPieces(bench) };
    case 'verify':
      await verifyPieces(bench);
      return {};
    case 'check':
    case 'faults':
    case 'inspect':
    case 'spread':
    case 'gather':
      throw new Error(`A task of the kind ${sink.kind} has no work for the engine.`);
  }
}

async function computePart(bench: Workbench, sink: PartSink, path: string): Promise<Computed> {
  const format = leavesRowsOut(bench.task) ? undefined : commonFormat(piecesIn(bench.task));
  const converted = await format?.convert?.(bench, sink, path);
  return converted ? { method: 'convert', part: converted } : { part: await writePart(bench, sink, path) };
}

/** Only the engine can leave out the rows that lose in a merge, or that have no key. */
const leavesRowsOut = ({ streams }: Task) =>
  fileStreams(streams).some(({ projection, pieces }) => projection.keys || pieces.some((piece) => piece.lost));
