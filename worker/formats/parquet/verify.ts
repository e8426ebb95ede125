import { must, UnionyardError } from '../../../jobs/errors.ts';
import { FileFault } from '../../../jobs/file-findings.ts';
import { EngineError } from '../../engine/engine.ts';
import { isExhaustion, reasonOf } from '../../engine/engine-errors.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import { readChunks } from './byte-ranges.ts';
import { COMMON_CODECS } from './codecs.ts';
import { chunkPlaces, FAULTY_WRITERS } from './footer.ts';
import { localFooter } from './local-files.ts';
import { PageChecks } from './page-checks.ts';
import { parquetFormatOf } from './reading.ts';
import { storedTable } from './scan-sql.ts';

/** The engine's errors that are about the machine, whatever the file holds. */
const MACHINE_FAULTS = ['IO', 'Permission'];

/** Puts every page through what splicing checks, and through the engine: each notices damage that the other does not. */
export async function verifyParquet(bench: Workbench, pieces: Piece[]): Promise<void> {
  for (const piece of pieces) {
    const { label } = piece.file;
    const { path } = must(bench.fetched.pieces.get(piece));
    const { file, footer } = await localFooter(path);
    const columns = piece.slots.flatMap((slot) => (slot?.kind === 'typed' && footer.columns[slot.at] ? [slot.at] : []));
    const places = chunkPlaces(footer.columns);
    const leaves = FAULTY_WRITERS.test(footer.createdBy) ? [] : columns.flatMap((at) => must(places[at]));

    const checks = new PageChecks();
    for (const { chunks } of footer.groups) {
      bench.signal.throwIfAborted();
      for (const leaf of leaves) {
        const chunk = must(chunks[leaf]);
        const [bytes] = COMMON_CODECS.includes(chunk.codec) ? await readChunks(bench.store, file, [chunk]) : [];
        if (bytes) await checks.add(chunk, bytes, { label, footer, leaf });
      }
    }
    await checks.finish();

    if (columns.length === 0) continue;
    const table = storedTable([path], footer.columns.length, parquetFormatOf(piece.file).int96);
    await bench.engine
      .rows(`SELECT max(hash(${columns.map((at) => `f${at}`).join(', ')})) FROM ${table}`)
      .catch((error) => Promise.reject(explained(error, label)));
  }
}

function explained(error: unknown, label: string): unknown {
  if (!(error instanceof EngineError) || isExhaustion(error)) return error;
  if (MACHINE_FAULTS.includes(error.kind ?? ''))
    return new UnionyardError('unavailable', `${label} could not be read: ${reasonOf(error)}`, { cause: error });
  return new FileFault(label, 'damaged_page', `is damaged: ${reasonOf(error)}. Copy or write it again.`);
}
