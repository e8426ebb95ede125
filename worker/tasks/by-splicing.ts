import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import { EngineError } from '../engine/engine.ts';
import type { TaskContext } from '../engine/task-context.ts';
import type { Splice } from '../formats/format.ts';
import { commonFormat } from '../formats/registry.ts';
import { checkUnchanged } from '../sources/resolved-file.ts';
import { NOTHING_MADE, type TaskResult } from './results.ts';
import { storePart } from './store-part.ts';
import { statedCounts, tallyOf } from './tallies.ts';
import { type PartSink, piecesIn, type Task } from './task.ts';
import { type TaskServices, withEngine } from './task-services.ts';

/** Makes the task's part from its inputs' own bytes. It gives nothing if that cannot be done. */
export async function bySplicing(
  task: Task,
  sink: PartSink,
  context: TaskContext,
  services: TaskServices,
): Promise<TaskResult | undefined> {
  const splicing = commonFormat(piecesIn(task))?.splicing;
  if (!splicing?.isPossible(task)) return undefined;
  return withEngine(services, context, { maxThreads: 1, readable: [] }, async (engine) => {
    try {
      const spliced = await splicing.splice({ ...context, task, engine }, sink);
      return spliced && (await storeSplice(context, sink, spliced));
    } catch (error) {
      // `byEngine` can say which row is at fault, and set it aside.
      if (error instanceof EngineError) return undefined;
      throw error;
    }
  });
}

async function storeSplice(context: TaskContext, sink: PartSink, spliced: Splice): Promise<TaskResult> {
  const { content, inputs, bounds, ...counts } = spliced;
  const stored = await storePart(context, sink, content);
  const part = { ...counts, ...stored, bounds: bounds() };
  const files = inputs.map(({ piece }) => piece.file);
  await checkUnchanged(context.store, files);

  const filteredFrom = ({ piece, stream }: Splice['inputs'][number]) =>
    stream.projection.filters.length > 0 ? statedCounts(piece).read - must(counts.pieceRows?.[piece.ordinal]) : 0;
  const uncounted = inputs.filter(({ stream }) => stream.source !== COUNTED);
  const tallies = uncounted.map((input) =>
    tallyOf(input.stream.source, [{ ...statedCounts(input.piece), filtered: filteredFrom(input) }]),
  );
  const removed = sum(inputs, (input) => (input.stream.source === COUNTED ? filteredFrom(input) : 0));
  return { ...NOTHING_MADE, tallies, removed, method: 'splice', parts: [part] };
}
