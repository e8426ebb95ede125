import { indexOfPart } from '../../infra/catalog/layout.ts';
import { sum } from '../../jobs/collections.ts';
import type { Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Part } from '../../jobs/records/version.ts';
import type { Section } from '../planning/earlier-rows.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import { unitFingerprints, withReuse } from '../planning/reuse.ts';
import type { PartSink, TaskResult } from '../tasks/task.ts';
import { receiptsOf, talliesOf } from './balance.ts';
import type { Progress } from './progress.ts';
import type { RunStage } from './stages.ts';
import { bytesOf, type Execution, fileUnits, numbered, streamsOf, type Unit, unitsOf } from './units.ts';

export interface ExecuteRequest {
  union: Union;
  to: PartSink['to'];
  /** The target's earlier rows, which come first. */
  sections?: Section[] | undefined;
  /** Parts of the last version that may be used again. Without them, new parts do not record their origin either. */
  reusable?: Part[] | undefined;
  /** The batch of rows whose piece names none. */
  batch?: string | undefined;
  /** Learns each new part's name as soon as it is written. */
  written?: ((name: string) => void) | undefined;
}

/** A part of the result. `result` is that of the task which wrote it, if it was not kept or used again. */
export interface Made {
  part: Part;
  result?: TaskResult | undefined;
  role: 'earlier' | 'reused' | 'new';
}

export interface Executed {
  made: Made[];
  /** The results of every task whose rows count: those of the exchanges and those that wrote parts. */
  results: TaskResult[];
  partitions: Outcome['partitions'];
  /** The files that were not read, wholly or in part, because a part that was made from them is used again. */
  reusedFiles: Set<string>;
}

type Slot = { role: Made['role'] } & ({ part: Part } | { units: Unit[] });

/** Runs the plan's stages, and gives the result's parts in row order. */
export async function execute(
  plan: Plan,
  request: ExecuteRequest,
  stage: RunStage,
  progress: Progress,
): Promise<Executed> {
  const { union, reusable } = request;
  const { sizing } = plan;
  const execution: Execution = {
    pieces: plan.sources.map((source) => source.pieces),
    badRows: union.errorsInto ? 'collect' : 'fail',
    sizing,
    stage,
    counted: [],
  };
  const units = numbered(await unitsOf(plan.feeds, execution));
  const fingerprints = reusable ? unitFingerprints(plan, union, units) : new Map<Unit, string>();
  const share = bytesOf(units) / partitionsFor(bytesOf(units), sizing);

  const slots: Slot[] = [
    ...(request.sections ?? []).flatMap((section): Slot[] => {
      if ('part' in section) return [{ role: 'earlier', part: section.part }];
      // A row of the target that no longer fits is never set aside: that would lose what was published.
      const earlier = numbered(fileUnits(must(plan.earlier).feed, section.pieces, 'fail'));
      return pack(earlier, partitionsFor(bytesOf(earlier), sizing)).map((partition) => ({
        role: 'earlier',
        units: partition,
      }));
    }),
    ...withReuse(units, fingerprints, reusable ?? [], sizing.leastBytes).flatMap((stretch): Slot[] =>
      Array.isArray(stretch)
        ? pack(stretch, Math.max(1, Math.round(bytesOf(stretch) / share))).map((partition) => ({
            role: 'new',
            units: partition,
          }))
        : [{ role: 'reused', part: stretch }],
    ),
  ];
  // An empty result is a part with the columns and no rows.
  if (slots.length === 0) slots.push({ role: 'new', units: [] });

  let index = -1;
  const types = must(plan.feeds[0]).values.map((value) => value.type);
  const work = slots.flatMap((slot) => {
    index = 'part' in slot ? Math.max(index, indexOfPart(slot.part.name)) : index + 1;
    return 'part' in slot
      ? []
      : [
          {
            streams: streamsOf(slot.units),
            types,
            sink: { kind: 'part', index, columns: plan.columns, output: plan.output, to: request.to } as const,
          },
        ];
  });
  const reused = slots.filter((slot) => slot.role === 'reused').length;
  let partitions = { total: work.length + reused, done: reused, reused, spliced: 0 };
  const finished = [...execution.counted];
  progress.update({ partitions });
  const written = await stage('write', work, (result) => {
    finished.push(result);
    request.written?.(must(result.part).name);
    partitions = {
      ...partitions,
      done: partitions.done + 1,
      spliced: partitions.spliced + Number(result.method === 'splice'),
    };
    progress.update({
      partitions,
      sources: receiptsOf(
        plan,
        finished.flatMap((each) => each.tallies),
      ),
    });
  });

  const pending = written.toReversed();
  const made = slots.map((slot): Made => {
    if ('part' in slot) return slot;
    const result = must(pending.pop());
    return { role: slot.role, result, part: partOf(result, slot.units, fingerprints, request.batch ?? '') };
  });
  const executed = new Set(slots.flatMap((slot) => ('units' in slot ? slot.units : [])));
  const reusedFiles = new Set(
    units.flatMap((unit) => ('piece' in unit && !executed.has(unit) ? unit.piece.file.location : [])),
  );
  return { made, results: [...execution.counted, ...written], partitions, reusedFiles };
}

function partOf(result: TaskResult, units: Unit[], fingerprints: Map<Unit, string>, batch: string): Part {
  const { name, rows, bytes, pieceRows } = must(result.part);
  const pieces = units.flatMap((unit) =>
    'piece' in unit ? [{ ...unit.piece, rows: pieceRows?.[unit.ordinal] ?? 0 }] : [],
  );
  const runs = pieces[0]?.holds
    ? pieces.flatMap((piece) => piece.holds ?? [])
    : pieceRows
      ? pieces.map((piece) => ({ key: piece.batch ?? batch, rows: piece.rows }))
      : [{ key: pieces[0]?.batch ?? batch, rows }];
  const batches: Part['batches'] = [];
  for (const run of runs.filter((each) => each.rows > 0)) {
    const open = batches.at(-1);
    if (open?.key === run.key) open.rows += run.rows;
    else batches.push({ ...run });
  }
  const prints = units.flatMap((unit) => fingerprints.get(unit) ?? []);
  const origin =
    prints.length === units.length && sum(batches, (each) => each.rows) > 0 && prints.length > 0
      ? { fingerprints: prints, tallies: talliesOf(result.tallies) }
      : undefined;
  return { name, rows, bytes, batches, origin };
}
