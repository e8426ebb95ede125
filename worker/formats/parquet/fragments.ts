import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { literal } from '../../engine/sql.ts';
import { piecesIn } from '../../tasks/task.ts';
import type { FragmentFormat } from '../fragments.ts';
import { onThread } from '../threads.ts';
import { assemble, localFooter, type PlacedGroup } from './assemble.ts';
import { PLAIN_OPTIONS, parquetWriter } from './engine-writer.ts';
import { type Footer, readFooter } from './footer.ts';
import { partBounds } from './statistics.ts';
import { isFlat } from './writing/elements.ts';
import { type PlainFile, weightOfGroup } from './writing/scatter.ts';

/** About what the description of a chunk takes in memory, and its pages beside their bytes. */
const CHUNK_BYTES = 1024;
/** If one column makes up a slice, it is held twice, and once more compressed. */
const SLICE_SHARE = 0.4;
/** Places in a column's bytes are 32-bit integers. */
const MOST_SLICE_BYTES = 2 ** 30;

async function plainFile(path: string): Promise<PlainFile> {
  const { columns, groups } = (await localFooter(path)).footer;
  return { path, columns, groups };
}

/** A fragment of Parquet is one or more small files, whose row groups are then listed under one footer. */
export const parquetFragments: FragmentFormat = {
  writer: parquetWriter,

  // The engine takes longer to sort rows than to write them, and milliseconds for each file.
  async scatter(bench, { numbered, stored, counts }, { columns, output }, path) {
    const { engine, memory, fetched, signal } = bench;
    const sliceBytes = Math.min(MOST_SLICE_BYTES, memory * SLICE_SHARE);
    if (!columns.every(({ type }) => isFlat(type))) return undefined;
    if (counts.length * columns.length * CHUNK_BYTES > memory / 4) return undefined;
    const inputs = await Promise.all(
      piecesIn(bench.task).map((piece) => plainFile(must(fetched.pieces.get(piece)).path)),
    );
    const weights = inputs.flatMap(({ groups }) => groups.map(weightOfGroup));
    if (weights.some((weight) => weight > sliceBytes)) return undefined;

    const idsPath = `${bench.folder}/${bench.newName()}`;
    await engine.rows(`COPY (SELECT _id FROM (${numbered}) ORDER BY _row) TO ${literal(idsPath)} (${PLAIN_OPTIONS})`);
    const file = { kind: 'parquet', columns, passing: false, compression: output.compression, memory } as const;
    const scattering = { inputs, stored, ids: await plainFile(idsPath), sliceBytes, file, path };
    return onThread(
      'scatterRows',
      scattering,
      sum(weights, (weight) => weight),
      signal,
    );
  },

  async join({ store, signal }, fragments, sink) {
    const footers: Footer[] = [];
    const groups: PlacedGroup[] = [];
    for (const { file, range } of fragments) {
      const footer = await readFooter(store, file, file.location, range);
      footers.push(footer);
      for (const { rows, chunks } of footer.groups) {
        const moved = chunks.map((chunk) => ({
          ...chunk,
          start: range.start + chunk.start,
          end: range.start + chunk.end,
        }));
        groups.push({ rows, chunks: moved.map((chunk) => ({ chunk, from: file })) });
      }
    }
    const schema = must(footers[0]);
    const bounds = partBounds(
      sink,
      schema.columns,
      footers.flatMap((footer) => footer.groups),
    );
    return { content: assemble(store, schema, groups, signal), bounds };
  },
};
