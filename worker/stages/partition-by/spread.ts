import { must } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { pack, partitionsFor, type Sizing } from '../../planning/partition.ts';
import type { TaskResult } from '../../tasks/results.ts';
import type { BatchRows, PartSink } from '../../tasks/task.ts';
import type { Work } from '../run-stage.ts';
import { bytesOf, streamsOf, type Unit } from '../units.ts';
import type { UnitRun } from './runs.ts';

// Each task gives a folder a row group of its own, so these tasks are fewer and larger than others.
const TASKS_FOR_SPEED = 4;
const TIMES_LARGER = 8;

export interface Spreading {
  sink: PartSink;
  /** The batch of rows whose piece names none. */
  batch: string;
  sizing: Sizing;
  /** The results of the exchanges. */
  exchanged: TaskResult[][];
}

/** The tasks that cut the runs' rows into fragments. A run is known by its first place. */
export function spreadWork(runs: UnitRun[], { sink, batch, sizing, exchanged }: Spreading): Work[] {
  const stretches = new Map<number, BatchRows[]>();
  const rewritten = new Set<number>();
  const units = runs.flatMap((run) =>
    run.map(({ unit, action }) => {
      const own = stretchesOf(unit, run[0].place, batch);
      stretches.set(unit.ordinal, own);
      if (action === 'rewrite') rewritten.add(unit.ordinal);
      return countedApart(unit, must(own[0]));
    }),
  );
  const bytes = bytesOf(units);
  const forSpeed = Math.min(TASKS_FOR_SPEED, partitionsFor(bytes, sizing));
  const forSize = partitionsFor(bytes, { ...sizing, leastBytes: TIMES_LARGER * sizing.leastBytes });
  return pack(units, Math.max(forSpeed, forSize)).map((own) => ({
    streams: streamsOf(own, exchanged),
    types: must(own[0]).feed.values.map(({ type }) => type),
    sink: {
      kind: 'spread',
      part: sink,
      stretches: own.flatMap(({ ordinal }) => must(stretches.get(ordinal))),
      mostFolders: LIMITS.partitionFolders + own.filter(({ ordinal }) => rewritten.has(ordinal)).length,
    },
  }));
}

function stretchesOf(unit: Unit, run: number, batch: string): BatchRows[] {
  const { ordinal } = unit;
  const piece = 'piece' in unit ? unit.piece : undefined;
  const held = piece?.holds?.map(({ key, rows }) => ({ ordinal, run, batch: key, rows }));
  return held ?? [{ ordinal, run, batch: piece?.batch ?? batch }];
}

/** A task counts the rows of each piece only where their batches differ, so these must differ wherever stretches do. */
function countedApart(unit: Unit, { run, batch, rows }: BatchRows): Unit {
  if (!('piece' in unit)) return unit;
  return { ...unit, piece: { ...unit.piece, batch: rows === undefined ? `${run} ${batch}` : String(unit.ordinal) } };
}
