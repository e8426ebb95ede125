import { indexOfPart } from '../../infra/catalog/layout.ts';
import { byText } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Part } from '../../jobs/records/version.ts';
import { pack } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import type { PartSink, Sink, TaskResult } from '../tasks/task.ts';
import { type Made, madeBy } from './made.ts';
import { writeInFolders } from './partition-by/write.ts';
import type { Progress } from './progress.ts';
import { receiptsOf } from './receipts.ts';
import type { RunStage } from './run-stage.ts';
import type { PartChoice, Stage, Stages } from './stages.ts';
import type { Unit } from './units.ts';
import { streamsOf } from './units.ts';

/** Where the tasks of the last stage put their rows. */
export interface Writing {
  stage: 'write' | 'read' | 'preview';
  /** `index` is the number for the names of its parts. */
  sinkOf(index: number, tasks: number): Sink;
  /** The batch of rows whose piece names none. */
  batch?: string | undefined;
  /** Learns each new part's name as soon as it is written. */
  written?: ((name: string) => void) | undefined;
  /** Under `partitionBy`: what the new parts are like, and the parts whose folders they share. */
  inFolders?: { sink: PartSink; held: Part[] } | undefined;
}

export interface Executed {
  made: Made[];
  /** The results of every task whose rows count: those of the exchanges and those of the last stage. */
  results: TaskResult[];
  partitions: Outcome['partitions'];
  /** The files that were not read, wholly or in part, because a part that was made from them is used again. */
  reusedFiles: Set<string>;
  merged?: Outcome['merged'];
}

/** Runs the stages, and gives the result's parts in row order. */
export async function execute(
  plan: Plan,
  stages: Stages,
  writing: Writing,
  { runStage, progress }: { runStage: RunStage; progress: Pick<Progress, 'update'> },
): Promise<Executed> {
  const sources = plan.sources.map((source) => source.name);
  const results: TaskResult[][] = [];
  for (const stage of stages.exchanges) {
    const sink = sinkOf(stage, results);
    const work = stage.tasks.map((units) => ({
      streams: streamsOf(units, results),
      types: stage.operation.inputs,
      sink,
      sources,
    }));
    results.push(await runStage(stage.kind, work));
  }
  const finished = results.filter((_, at) => stages.exchanges[at]?.kind === 'exchange').flat();
  const counted = [...finished];

  const reused = stages.partitions.filter(({ action }) => action === 'reuse').length;
  const partitions = { total: reused, done: reused, reused, spliced: 0 };
  const readStage: RunStage = async (name, work) => {
    partitions.total += work.length;
    progress.update({ partitions: { ...partitions } });
    const withSources = work.map((one) => ({ ...one, sources }));
    const done = await runStage(name, withSources, (result) => {
      finished.push(result);
      for (const part of result.parts) writing.written?.(part.name);
      partitions.done++;
      if (result.method === 'splice') partitions.spliced++;
      const tallies = finished.flatMap((each) => each.tallies);
      progress.update({ partitions: { ...partitions }, sources: receiptsOf(plan, tallies) });
    });
    counted.push(...done);
    return done;
  };

  const { inFolders, batch = '' } = writing;
  const writeFlat = async (choices: PartChoice[]) => {
    const types = must(plan.feeds[0]).values.map((value) => value.type);
    const tasks = indexed(choices);
    const work = tasks.map(({ units, index }) => ({
      streams: streamsOf(units, results),
      types,
      sink: writing.sinkOf(index, tasks.length),
    }));
    const pending = (await readStage(writing.stage, work)).toReversed();
    return choices.flatMap((choice): Made[] =>
      'part' in choice ? [choice] : madeBy(choice, must(pending.pop()), batch),
    );
  };
  const tasks = { batch, sizing: plan.sizing, exchanged: results, runStage, readStage };
  const parts = inFolders
    ? await writeInFolders(stages.partitions, inFolders.held, { ...tasks, sink: inFolders.sink })
    : await writeFlat(stages.partitions);
  // Without rows there are no folders, and a part beside them keeps the columns.
  const made = inFolders && parts.length === 0 ? await writeFlat([{ action: 'add', units: [] }]) : parts;

  const read = new Set(stages.partitions.flatMap((choice) => ('units' in choice ? choice.units : [])));
  const reusedFiles = new Set(
    stages.units.flatMap((unit) => ('piece' in unit && !read.has(unit) ? unit.piece.file.location : [])),
  );
  return { made, results: counted, partitions, reusedFiles };
}

function sinkOf(stage: Stage, results: TaskResult[][]): Sink {
  const { operation } = stage;
  if (stage.kind === 'sample') return { kind: 'sample', operation };
  const bounds = stage.sample === undefined ? undefined : boundsOf(must(results[stage.sample]), stage.buckets);
  return { kind: 'buckets', operation, buckets: stage.buckets, bounds };
}

/** Sort keys that divide the rows into ranges of about equal size. */
function boundsOf(results: TaskResult[], buckets: number): string[] {
  const keys = results.flatMap(
    ({ sample }) => sample?.keys.map((key) => ({ key, bytes: sample.rows / sample.keys.length })) ?? [],
  );
  const ranges = pack(
    keys.sort((a, b) => byText(a.key, b.key)),
    buckets,
  );
  return ranges.slice(1).map(([first]) => must(first).key);
}

/** The partitions that need a task. Each is numbered above all that come before it, so that names sort in row order. */
function indexed(partitions: PartChoice[]): { units: Unit[]; index: number }[] {
  let index = -1;
  return partitions.flatMap((choice) => {
    index = 'part' in choice ? Math.max(index, indexOfPart(choice.part.name)) : index + 1;
    return 'part' in choice ? [] : [{ units: choice.units, index }];
  });
}
