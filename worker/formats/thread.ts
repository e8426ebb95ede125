import { explain, type Failure, UnionyardError } from '../../jobs/errors.ts';
import { convertCells, profileCells } from './cells/thread-work.ts';
import { compressorOf } from './parquet/compressors.ts';
import { joinFragments } from './parquet/writing/join-fragments.ts';
import { scatterRows } from './parquet/writing/scatter.ts';

// The entry of a worker thread.

/** Loads what most jobs need, while there is nothing else to do. */
const prepare = (): void => void compressorOf('snappy');

const JOBS = { prepare, convertCells, profileCells, scatterRows, joinFragments };
export type Jobs = typeof JOBS;

export interface Call {
  name: keyof Jobs;
  input: unknown;
  /** Shared with the caller, who sets it to 1 to end the job. */
  stop: Int32Array;
}

/** A failure is given as data, since an error loses its code between threads. */
export default async function perform({
  name,
  input,
  stop,
}: Call): Promise<{ output: unknown } | { failure: Failure }> {
  const check = () => {
    if (Atomics.load(stop, 0) === 1) throw new UnionyardError('cancelled', 'The task was stopped.');
  };
  try {
    return { output: await JOBS[name](input as never, check) };
  } catch (error) {
    return { failure: explain(error).toJSON() };
  }
}
