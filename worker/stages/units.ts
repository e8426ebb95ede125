import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed, Operation } from '../../jobs/plan/flow.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { FileStream, OperationStream, Stream } from '../tasks/streams.ts';
import { bucketsOf } from './exchange.ts';

/** The rows that an operation works on: all of some units, which it may read `inPlace`; or a bucket of an exchange. */
export type OperationInput = { units: Unit[]; inPlace?: true } | { exchange: number; bucket: number };

/** The least that one task can be given: a piece of a file, or an operation on a bucket or on a small input. */
export type Unit = { feed: Feed; side: number; ordinal: number; bytes: number; weight: number; alone?: boolean } & (
  | { piece: SizedPiece; badRows: FileStream['badRows'] }
  | { operation: Operation; input: OperationInput }
  /** A piece that an earlier stage leaves. */
  | { awaits: { stage: number; place: number } }
);
export type PieceUnit = Extract<Unit, { piece: SizedPiece }>;

/** The units as a task reads them. `results` are those of the earlier stages, in which buckets are looked up. */
export function streamsOf(units: Unit[], results: TaskResult[][] = []): Stream[] {
  const streams: Stream[] = [];
  for (const [at, unit] of units.entries()) {
    const { origin, ...projection } = unit.feed;
    const { side, ordinal } = unit;
    if ('operation' in unit) {
      const input = inputOf(unit.input, results);
      if (input) streams.push({ kind: 'operation', projection, side, ordinal, operation: unit.operation, input });
      continue;
    }
    if ('awaits' in unit) throw new Error('A unit is read before the stage that it awaits has run.');
    const { bytes, weight, holds, ...piece } = unit.piece;
    const open = streams.at(-1);
    const source = origin.kind === 'source' ? origin.index : 0;
    if (open?.kind === 'files' && units[at - 1]?.feed === unit.feed) open.pieces.push({ ...piece, ordinal });
    else
      streams.push({ kind: 'files', projection, side, source, badRows: unit.badRows, pieces: [{ ...piece, ordinal }] });
  }
  return streams;
}

/** Nothing, for a bucket that no row has landed in. */
function inputOf(input: OperationInput, results: TaskResult[][]): OperationStream['input'] | undefined {
  if ('units' in input) return { streams: streamsOf(input.units, results), inPlace: input.inPlace };
  const buckets = bucketsOf(must(results[input.exchange])).get(input.bucket);
  return buckets && { buckets };
}

export const numbered = (units: Unit[]): Unit[] => units.map((unit, ordinal) => ({ ...unit, ordinal }));
export const bytesOf = (units: readonly { bytes: number }[]): number => sum(units, (unit) => unit.bytes);
export const weightOf = (units: readonly Unit[]): number => sum(units, (unit) => unit.weight);

export function fileUnits(feed: Feed, pieces: SizedPiece[], badRows: FileStream['badRows'], side = 0): Unit[] {
  return pieces.map((piece) => ({ feed, side, ordinal: 0, bytes: piece.bytes, weight: piece.weight, piece, badRows }));
}
