import { realpath } from 'node:fs/promises';
import { withScratch } from '../../infra/scratch.ts';
import { wrongGuess } from '../../jobs/guesses.ts';
import { byEngine } from './by-engine.ts';
import { bySplicing } from './by-splicing.ts';
import { checkPart, checkRows } from './check-rows.ts';
import { findFaults } from './find-faults.ts';
import { inspectFiles } from './inspect-files.ts';
import { gather } from './partition-by/gather.ts';
import { spread } from './partition-by/spread.ts';
import { asStored } from './partition-by/values.ts';
import { NOTHING_MADE, type TaskResult } from './results.ts';
import { fileStreams } from './streams.ts';
import type { Subtask, Task } from './task.ts';
import type { TaskServices } from './task-services.ts';

/** Does one task, in this process. */
export async function performTask(task: Task, services: TaskServices, signal: AbortSignal): Promise<TaskResult> {
  const { sink } = task;
  const subtask: Subtask = (work) => performTask({ ...task, ...work }, services, signal);
  const checking = { store: services.store, subtask };
  if (sink.kind === 'check') return { ...NOTHING_MADE, ...(await checkRows(checking, task.streams, sink.checks)) };
  if (sink.kind === 'faults') return { ...NOTHING_MADE, faults: await findFaults(fileStreams(task.streams), subtask) };
  if (sink.kind === 'inspect') return { ...NOTHING_MADE, inspections: await inspectFiles(sink, services, signal) };

  return withScratch(services.scratch, async (scratch) => {
    const folder = await realpath(scratch);
    let names = 0;
    const context = { store: services.store, folder, signal, newName: () => `t${names++}` };
    if (sink.kind === 'spread') return spread(task, sink, folder, checking);
    if (sink.kind === 'gather')
      return { ...NOTHING_MADE, method: 'splice', parts: await gather(context, sink, services.cores) };

    const stored = asStored(task);
    if (stored.sink.kind === 'part') {
      const { checks, method } = stored.sink;
      const spliced = await bySplicing(stored, stored.sink, context, services);
      if (spliced) return { ...spliced, ...(checks && (await checkRows(checking, task.streams, checks))) };
      if (method === 'splice') throw wrongGuess({ about: 'splice' });
    }
    return byEngine(stored, context, services, (part) => checkPart(checking, task, part));
  });
}
