import { sum } from '../../jobs/collections.ts';
import type { Feed, Operation } from '../../jobs/plan/flow.ts';
import type { Preview } from '../../jobs/records/reports.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import { bytesOf } from '../stages/units.ts';

const ROWS_READ = 500;
const FILES_READ = 3;
/** Text takes about twice its size in memory, and other formats are held to the same. */
const WEIGHT_PER_BYTE = 2;

/** Whether each row that it gives for some of its input is also in its result for all of it. */
function holdsForSample(operation: Operation): boolean {
  if (operation.kind === 'sort') return true;
  // A column that is not compared comes from the first of the equal rows, which a sample may lack.
  return operation.kind === 'compare' && operation.name === 'distinct' && operation.keys === operation.inputs.length;
}

const canBeSampled = ({ origin }: Feed): boolean =>
  origin.kind === 'source' || (holdsForSample(origin.operation) && origin.sides.flat().every(canBeSampled));

/** How much a preview reads: all of an input of up to `mostBytes`, and else a sample, if that gives only true rows. */
export function extentOf({ sources, feeds }: Plan, mostBytes: number): Preview['extent'] {
  const pieces = sources.flatMap((source) => source.pieces);
  const weight = sum(pieces, (piece) => piece.weight);
  if (bytesOf(pieces) <= mostBytes && weight <= mostBytes * WEIGHT_PER_BYTE) return 'whole';
  return feeds.every(canBeSampled) ? 'sample' : 'none';
}

/** The first rows of a source's first files, as pieces that cost next to nothing to read. */
export function headsOf(pieces: SizedPiece[], checksGuesses: boolean): SizedPiece[] {
  const firsts = pieces.filter((piece, at) => piece.file.label !== pieces[at - 1]?.file.label);
  return firsts.slice(0, FILES_READ).map(({ groups, guesses, ...piece }) => ({
    ...piece,
    bytes: 1,
    weight: 1,
    range: undefined,
    groups: groups && { ...groups, before: groups.from + 1, all: false },
    take: ROWS_READ,
    guesses: checksGuesses ? { sample: guesses?.sample } : undefined,
  }));
}
