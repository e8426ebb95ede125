import { indexOfPart } from '../../infra/catalog/layout.ts';
import type { Upload } from '../../infra/store/store.ts';
import { byText } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Part } from '../../jobs/records/version.ts';
import { pack } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import type { Sink, TaskResult, WrittenPart } from '../tasks/task.ts';
import type { Progress } from './progress.ts';
import { receiptsOf, talliesOf } from './receipts.ts';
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
}

/** A part of the result. `staged` is there for one that this run has written. */
export interface Made {
  part: Part;
  action: PartChoice['action'];
  staged?: { upload: Upload } | undefined;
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
  const exchanged = [...finished];

  const types = must(plan.feeds[0]).values.map((value) => value.type);
  const tasks = indexed(stages.partitions);
  const work = tasks.map(({ units, index }) => ({
    streams: streamsOf(units, results),
    types,
    sink: writing.sinkOf(index, tasks.length),
    sources,
  }));
  const reused = stages.partitions.filter(({ action }) => action === 'reuse').length;
  const partitions = { total: work.length + reused, done: reused, reused, spliced: 0 };
  progress.update({ partitions: { ...partitions } });
  const written = await runStage(writing.stage, work, (result) => {
    finished.push(result);
    for (const { name } of result.parts) writing.written?.(name);
    partitions.done++;
    if (result.method === 'splice') partitions.spliced++;
    progress.update({
      partitions: { ...partitions },
      sources: receiptsOf(
        plan,
        finished.flatMap((each) => each.tallies),
      ),
    });
  });

  const pending = written.toReversed();
  const made = stages.partitions.flatMap((choice): Made[] =>
    'part' in choice ? [choice] : madeBy(choice, must(pending.pop()), writing.batch ?? ''),
  );
  const read = new Set(tasks.flatMap(({ units }) => units));
  const reusedFiles = new Set(
    stages.units.flatMap((unit) => ('piece' in unit && !read.has(unit) ? unit.piece.file.location : [])),
  );
  return { made, results: [...exchanged, ...written], partitions, reusedFiles };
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

function madeBy(
  { action, units, fingerprints }: Extract<PartChoice, { units: Unit[] }>,
  result: TaskResult,
  batch: string,
): Made[] {
  const prints = units.flatMap((unit) => fingerprints?.get(unit) ?? []);
  // A part can stand in for its units only if it alone holds all their rows.
  const isReusable = prints.length === units.length && prints.length > 0 && result.parts.length === 1;
  return result.parts.map((written) => {
    const { name, rows, bytes, bounds, upload } = written;
    const origin = isReusable && rows > 0 ? { fingerprints: prints, tallies: talliesOf(result.tallies) } : undefined;
    return {
      action,
      staged: { upload },
      part: { name, rows, bytes, bounds, batches: batchesIn(written, units, batch), origin },
    };
  });
}

/** The part's rows as runs of one batch each. */
function batchesIn({ rows, pieceRows }: WrittenPart, units: Unit[], batch: string): Part['batches'] {
  const pieces = units.flatMap((unit) => ('piece' in unit ? [{ ...unit.piece, ordinal: unit.ordinal }] : []));
  const runsOf = (piece: (typeof pieces)[number]) =>
    piece.holds ?? [{ key: piece.batch ?? batch, rows: pieceRows?.[piece.ordinal] ?? 0 }];
  const runs = pieceRows || pieces[0]?.holds ? pieces.flatMap(runsOf) : [{ key: pieces[0]?.batch ?? batch, rows }];
  const batches: Part['batches'] = [];
  for (const run of runs.filter((each) => each.rows > 0)) {
    const open = batches.at(-1);
    if (open?.key === run.key) open.rows += run.rows;
    else batches.push({ ...run });
  }
  return batches;
}
