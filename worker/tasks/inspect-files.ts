import pLimit from 'p-limit';
import type { Store } from '../../infra/store/store.ts';
import { INSPECTED_AT_ONCE, inspectFile } from '../formats/inspect-file.ts';
import type { Inspection } from '../formats/inspection.ts';
import type { Sink } from './task.ts';

/** A file that fails is left to the coordinator, which looks at it again and reports the fault. */
export function inspectFiles(
  { files, csv }: Extract<Sink, { kind: 'inspect' }>,
  { store, scratch }: { store: Store; scratch: string },
  signal: AbortSignal,
): Promise<(Inspection | null)[]> {
  return pLimit(INSPECTED_AT_ONCE).map(files, (file) => {
    signal.throwIfAborted();
    return inspectFile(store, file, csv, scratch).catch(() => null);
  });
}
