import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Tinypool } from 'tinypool';
import { fromFailure } from '../../jobs/errors.ts';
import perform, { type Call, type Jobs } from './thread.ts';

/** Less than this is read sooner than a thread starts. */
export const LEAST_FOR_A_THREAD = 2 ** 20;
/** `Cores` decides how many jobs run at once. The pool only has to be large enough. */
const MOST_THREADS = 1024;
const FIRST_THREADS = 2;
const IDLE_MS = 10_000;

let pool: Promise<Tinypool> | undefined;

async function openPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  const root = pathToFileURL(createRequire(import.meta.url).resolve('unionyard/package.json'));
  const filename = new URL('dist/command/thread.js', root).href;
  // The reader makes few objects. Collecting them early also frees the buffers that they hold.
  const resourceLimits = { maxYoungGenerationSizeMb: 6 };
  return new Tinypool({
    filename,
    minThreads: 0,
    maxThreads: MOST_THREADS,
    idleTimeout: IDLE_MS,
    execArgv: [],
    resourceLimits,
  });
}

let started: Promise<unknown> | undefined;

const newCall = (name: keyof Jobs, input: unknown): Call => ({
  name,
  input,
  stop: new Int32Array(new SharedArrayBuffer(4)),
});

/** Starts the first threads while the caller is still planning, since one takes as long as a small job. */
export async function startThreads(): Promise<void> {
  pool ??= openPool();
  const threads = await pool;
  const idleJobs = () => Array.from({ length: FIRST_THREADS }, () => threads.run(newCall('prepare', undefined)));
  // A thread that cannot start is reported by the first real job.
  started ??= Promise.allSettled(idleJobs());
}

/** Does a job on a worker thread; or on this one, if it has few `bytes` to read. The caller holds a core for it. */
export async function onThread<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  bytes: number,
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const call = newCall(name, input);
  const stop = () => Atomics.store(call.stop, 0, 1);
  const elsewhere = async (): ReturnType<typeof perform> => {
    pool ??= openPool();
    // The pool would take threads that are still starting for busy ones, and start more.
    await started;
    return (await pool).run(call);
  };
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  const answer = await (bytes < LEAST_FOR_A_THREAD ? perform(call) : elsewhere()).finally(() =>
    signal.removeEventListener('abort', stop),
  );
  signal.throwIfAborted();
  if ('failure' in answer) throw fromFailure(answer.failure);
  return answer.output as Awaited<ReturnType<Jobs[Name]>>;
}
