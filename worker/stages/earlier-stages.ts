import pLimit from 'p-limit';
import type { Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { writtenAside } from '../planning/left-piece.ts';
import type { Plan } from '../planning/plan.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { Sink } from '../tasks/task.ts';
import { type LeftPieces, withPieces } from './awaited.ts';
import { boundsOf } from './key-bounds.ts';
import type { Stage } from './operation-units.ts';
import type { RunStage } from './run-stage.ts';
import { runSelection } from './select-stages.ts';
import { streamsOf, type Unit } from './units.ts';

export interface StageRunning {
  runStage: RunStage;
  store: Store;
  /** The attempt's own, for rows that are written aside. */
  folder: string;
}

/** What the stages before the last have given, stage by stage. */
export interface Earlier {
  results: TaskResult[][];
  left: LeftPieces;
}

export async function runEarlierStages(plan: Plan, stages: Stage[], running: StageRunning): Promise<Earlier> {
  const sources = plan.sources.map((source) => source.name);
  const runStage: RunStage = (name, work) =>
    running.runStage(
      name,
      work.map((one) => ({ ...one, sources })),
    );
  const earlier: Earlier = { results: [], left: [] };
  for (const stage of stages) {
    const tasks = stage.tasks.map((units) => withPieces(units, earlier.left));
    const { results, left } = await runOne(plan, stage, tasks, earlier.results, { ...running, runStage });
    earlier.results.push(results);
    earlier.left.push(left);
  }
  return earlier;
}

async function runOne(
  { output }: Plan,
  stage: Stage,
  tasks: Unit[][],
  before: TaskResult[][],
  { runStage, store, folder }: StageRunning,
): Promise<{ results: TaskResult[]; left: LeftPieces[number] }> {
  if (stage.kind === 'select')
    return runSelection({ ...stage, tasks: tasks.map((units) => units.filter((unit) => 'piece' in unit)) }, runStage);

  const types = stage.kind === 'read' ? stage.types : stage.operation.inputs;
  const workFor = (sink: Sink) => tasks.map((units) => ({ streams: streamsOf(units, before), types, sink }));
  if (stage.kind !== 'read') return { results: await runStage(stage.kind, workFor(sinkOf(stage, before))), left: [] };

  const sink = {
    kind: 'part',
    index: 0,
    columns: types.map((type, at) => ({ name: `c${at}`, type })),
    // With the result's compression, what loses no row can be spliced.
    output: { format: 'parquet', compression: output.format === 'parquet' ? output.compression : undefined },
    to: { aside: folder },
  } as const;
  const results = await runStage(stage.kind, workFor(sink));
  return { results, left: await pLimit(8).map(results, ({ parts }) => writtenAside(store, sink, must(parts[0]))) };
}

function sinkOf(stage: Extract<Stage, { kind: 'sample' | 'exchange' }>, results: TaskResult[][]): Sink {
  const { operation } = stage;
  if (stage.kind === 'sample') return { kind: 'sample', operation };
  const bounds =
    stage.sample === undefined ? undefined : boundsOf(samplesIn(must(results[stage.sample])), stage.buckets);
  return { kind: 'buckets', operation, buckets: stage.buckets, bounds };
}

const samplesIn = (results: TaskResult[]) => results.flatMap(({ sample }) => sample ?? []);
