import { writeLocal } from '../../../infra/store/local-file.ts';
import type { FragmentFormat } from '../fragments.ts';
import { compressPart } from './compress-part.ts';
import { csvWriter } from './engine-writer.ts';
import { csvFileOf } from './writing.ts';

/** A fragment of CSV is bare rows. The header and the compression come with the part. */
export const csvFragments: FragmentFormat = {
  writer(bench, sink, path) {
    const output = { ...sink.output, compression: undefined };
    // A later part of a joined file has no header, and so a fragment is written as one.
    return csvWriter(bench, { ...sink, output, index: 1, to: { folder: bench.folder } }, path);
  },

  async join({ store, folder, signal, newName }, fragments, sink) {
    async function* bytes(): AsyncGenerator<Uint8Array> {
      yield Buffer.from(csvFileOf(sink).header);
      for (const { file, range } of fragments) yield* store.read(file, range, signal);
    }
    if (!sink.output.compression) return { content: bytes() };
    const path = `${folder}/${newName()}`;
    await writeLocal(path, bytes(), { signal });
    await compressPart(path, sink.output, signal);
    return { content: { file: path } };
  },
};
