import type { Catalog } from '../../infra/catalog/catalog.ts';
import { indexOfPart } from '../../infra/catalog/layout.ts';
import { must } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Part } from '../../jobs/records/version.ts';
import type { Plan } from '../planning/plan.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { PartSink, Sink } from '../tasks/task.ts';
import { choicesWithPieces } from './awaited.ts';
import { runEarlierStages } from './earlier-stages.ts';
import { type Made, madeBy } from './made.ts';
import { writeInFolders } from './partition-by/write.ts';
import type { Progress } from './progress.ts';
import { receiptsOf } from './receipts.ts';
import type { RunStage } from './run-stage.ts';
import type { PartChoice, Stages } from './stages.ts';
import { streamsOf, type Unit } from './units.ts';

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

export interface Executing {
  runStage: RunStage;
  progress: Pick<Progress, 'update'>;
  catalog: Pick<Catalog, 'store'>;
  folder: string;
}

/** Runs the stages, and gives the result's parts in row order. */
export async function execute(
  plan: Plan,
  stages: Stages,
  writing: Writing,
  { runStage, progress, catalog, folder }: Executing,
): Promise<Executed> {
  const sources = plan.sources.map((source) => source.name);
  const { results, left } = await runEarlierStages(plan, stages.earlier, { runStage, store: catalog.store, folder });
  const choices = choicesWithPieces(stages.partitions, left);
  const finished = results.filter((_, at) => stages.earlier[at]?.kind !== 'sample').flat();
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
    ? await writeInFolders(choices, inFolders.held, { ...tasks, sink: inFolders.sink })
    : await writeFlat(choices);
  // Without rows there are no folders, and a part beside them keeps the columns.
  const made = inFolders && parts.length === 0 ? await writeFlat([{ action: 'add', units: [] }]) : parts;

  const read = new Set(stages.partitions.flatMap((choice) => ('units' in choice ? choice.units : [])));
  const reusedFiles = new Set(
    stages.units.flatMap((unit) => ('piece' in unit && !read.has(unit) ? unit.piece.file.location : [])),
  );
  return { made, results: counted, partitions, reusedFiles };
}

/** The partitions that need a task. Each is numbered above all that come before it, so that names sort in row order. */
function indexed(partitions: PartChoice[]): { units: Unit[]; index: number }[] {
  let index = -1;
  return partitions.flatMap((choice) => {
    index = 'part' in choice ? Math.max(index, indexOfPart(choice.part.name)) : index + 1;
    return 'part' in choice ? [] : [{ units: choice.units, index }];
  });
}
