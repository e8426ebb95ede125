import { randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Pinned } from '../../infra/store/store.ts';
import { explainEngine } from '../engine/engine-errors.ts';
import type { TaskContext } from '../engine/task-context.ts';
import { OUTPUT_FORMATS } from '../formats/registry.ts';
import { checkUnchanged } from '../sources/resolved-file.ts';
import type { Checked, LocalPart } from './check-rows.ts';
import { type Computed, compute } from './compute.ts';
import { fetchInputs } from './fetch-inputs.ts';
import { NOTHING_MADE, type TaskResult } from './results.ts';
import { sendBuckets } from './send-buckets.ts';
import { storePart } from './store-part.ts';
import type { PartSink, Task } from './task.ts';
import { type TaskServices, withEngine } from './task-services.ts';
import type { Workbench } from './workbench.ts';

/** Fetches the task's input, computes on a core, and stores what that made. Only the middle step holds the core. */
export async function byEngine(
  task: Task,
  context: TaskContext,
  services: TaskServices,
  check: (part: LocalPart) => Promise<Checked>,
): Promise<TaskResult> {
  const { store, folder, signal } = context;
  const fetched = await fetchInputs(task, store, folder, signal);
  const path = `${folder}/part`;
  const needs = { maxThreads: task.threads, readable: fetched.inPlace.map((file) => file.location) };
  const { bench, threads, computed } = await withEngine(services, context, needs, async (engine, threads, memory) => {
    const counts = { tallies: [], removed: 0, notices: [], rejects: [] };
    const bench: Workbench = { ...context, ...counts, task, engine, memory, fetched };
    return { bench, threads, computed: await compute(bench, path) };
  })
    .catch((error) => Promise.reject(explainEngine(error)))
    // Whatever came of reading a file that has changed, good or bad, says nothing about the file.
    .finally(() => checkUnchanged(store, fetched.inPlace));

  const checked = computed.part && (await check({ ...computed.part, path }));
  const stored = await storeComputed(bench, computed, path);
  const { tallies, removed, notices } = bench;
  return { ...NOTHING_MADE, tallies, removed, notices, threads, ...stored, ...checked };
}

/** Puts the task's local files into the store, and gives the result with their places there. */
async function storeComputed(bench: Workbench, computed: Computed, path: string): Promise<Partial<TaskResult>> {
  const { task, store, signal } = bench;
  const { part, buckets, fragments, ...answers } = computed;
  // Two attempts at one task must not write the same file.
  const prefix = `${task.folder}/${randomBytes(6).toString('hex')}`;
  const keep = async (file: string, name: string): Promise<Pinned> => {
    const kept = { location: `${prefix}-${name}.parquet`, size: (await stat(file)).size, stamp: '' };
    await store.write(kept.location, { file }, { signal, passing: true });
    return kept;
  };

  const result: Partial<TaskResult> = answers;
  if (fragments) {
    const file = await keep(path, 'fragments');
    result.fragments = fragments.map((fragment) => ({ ...fragment, file }));
  }
  if (part && task.sink.kind === 'part') {
    const bounds = await boundsOf(task.sink, path);
    result.parts = [{ ...part, bounds, ...(await storePart(bench, task.sink, { file: path })) }];
  }
  if (buckets) result.buckets = await sendBuckets(bench, buckets, `${prefix}-buckets`);
  result.rejects = await pLimit(8).map(bench.rejects, async ({ piece, path, filtered }, at) => {
    return { input: piece.file.location, filtered, ordinal: piece.ordinal, ...(await keep(path, `rejects-${at}`)) };
  });
  return result;
}

const boundsOf = (sink: PartSink, path: string) =>
  'folder' in sink.to ? undefined : OUTPUT_FORMATS[sink.output.format].boundsOf?.(path, sink);
