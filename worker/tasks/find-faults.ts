import { groupBy } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { fileFaultIn } from '../../jobs/file-findings.ts';
import { formatOf } from '../formats/registry.ts';
import type { TaskResult } from './results.ts';
import type { FileStream } from './streams.ts';
import { piecesIn, type Subtask } from './task.ts';
import type { Workbench } from './workbench.ts';

type Faults = NonNullable<TaskResult['faults']>;

/** Fails at the first piece that cannot be read through. */
export async function verifyPieces(bench: Workbench): Promise<void> {
  for (const [format, pieces] of groupBy(piecesIn(bench.task), (piece) => formatOf(piece.file)))
    await format.verify(bench, pieces);
}

/** The fault of each stream that cannot be read through. A stream is of one file. Most are sound, so it bisects. */
export async function findFaults(streams: FileStream[], subtask: Subtask): Promise<Faults> {
  try {
    await subtask({ streams, types: [], sink: { kind: 'verify' } });
    return [];
  } catch (error) {
    const fault = fileFaultIn(error);
    if (!fault) throw error;
    if (streams.length === 1) return [{ location: must(streams[0]?.pieces[0]).file.location, fault }];
  }
  const middle = streams.length >> 1;
  const first = await findFaults(streams.slice(0, middle), subtask);
  return [...first, ...(await findFaults(streams.slice(middle), subtask))];
}
