import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { newPath } from '../../engine/task-context.ts';
import { fileStreams, type Piece } from '../../tasks/streams.ts';
import type { Task } from '../../tasks/task.ts';
import type { FragmentFormat } from '../fragments.ts';
import { onThread } from '../threads.ts';
import { inputGroups } from './column-sources.ts';
import { parquetWriter } from './engine-writer.ts';
import type { Footer } from './footer.ts';
import { writeIds } from './fragment-ids.ts';
import { localFooter } from './local-files.ts';
import { openPiece } from './open-piece.ts';
import { partBounds } from './statistics.ts';
import { type InputGroup, weightOfGroup } from './writing/scatter.ts';

/** If one column makes up a slice, it is held twice, and once more compressed. */
const SLICE_SHARE = 0.4;
/** Places in a column's bytes are 32-bit integers. */
const MOST_SLICE_BYTES = 2 ** 29;

/** The row groups of the task's pieces in their order, if all can be scattered as they are. */
async function groupsOf(
  { streams }: Task,
  stored: number[],
  open: (piece: Piece) => Promise<{ footer: Footer; path: string }>,
): Promise<InputGroup[] | undefined> {
  const pieces = fileStreams(streams).flatMap(({ projection, pieces }) => {
    const values = stored.map((at) => must(projection.values[at]));
    return pieces.map((piece) => ({ piece, values }));
  });
  const groups: InputGroup[][] = [];
  for (const { piece, values } of pieces.sort((a, b) => a.piece.ordinal - b.piece.ordinal)) {
    if (piece.file.format.kind !== 'parquet') return undefined;
    const { footer, path } = await open(piece);
    const own = inputGroups(values, piece, footer, path);
    if (!own) return undefined;
    groups.push(own);
  }
  return groups.flat();
}

/** A fragment of Parquet is one or more small files, whose row groups are then listed under one footer. */
export const parquetFragments: FragmentFormat = {
  writer: parquetWriter,

  async mayScatter(store, task, stored) {
    const groups = await groupsOf(task, stored, async (piece) => {
      const { file, footer } = await openPiece(store, piece);
      return { footer, path: file.location };
    });
    return groups !== undefined;
  },

  // The engine takes longer to sort rows than to write them, and milliseconds for each file.
  async scatter(bench, { numbered, stored }, { columns, output }, path) {
    const { engine, memory, fetched, signal } = bench;
    const sliceBytes = Math.min(MOST_SLICE_BYTES, memory * SLICE_SHARE);
    const inputs = await groupsOf(bench.task, stored, async (piece) => {
      const { path } = must(fetched.pieces.get(piece));
      return { footer: (await localFooter(path)).footer, path };
    });
    if (!inputs) return undefined;
    const weights = inputs.map(weightOfGroup);
    if (weights.some((weight) => weight > sliceBytes)) return undefined;

    const ids = await writeIds(engine, numbered, newPath(bench));
    const file = { kind: 'parquet', columns, passing: false, compression: output.compression, memory } as const;
    const scattering = { inputs, ids, sliceBytes, file, path };
    return onThread(
      'scatterRows',
      scattering,
      sum(weights, (weight) => weight),
      signal,
    );
  },

  async join(bench, fragments, sink) {
    const path = newPath(bench);
    const local = fragments.map(({ file, range }) => ({ ...range, path: file.location }));
    const bytes = sum(local, ({ start, end }) => end - start);
    const { columns, groups } = await onThread('joinFragments', { fragments: local, path }, bytes, bench.signal);
    return { content: { file: path }, bounds: partBounds(sink, columns, groups) };
  },
};
