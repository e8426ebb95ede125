import type { ByteRange, Content, Pinned, Store } from '../../infra/store/store.ts';
import type { TaskContext } from '../engine/task-context.ts';
import type { WrittenPart } from '../tasks/results.ts';
import type { PartSink, Task } from '../tasks/task.ts';
import type { Workbench, Write } from '../tasks/workbench.ts';

/** The rows of a task that cuts them into fragments. */
export interface FragmentRows {
  /** A query that gives a row for each in any order, with their number as `_row` and that of their fragment as `_id`. */
  numbered: string;
  /** The places of the columns that are written. */
  stored: number[];
  /** By ascending `id`. */
  counts: { id: number; rows: number }[];
}

/** Where some rows of a fragment have been written. */
export type FragmentRange = ByteRange & { id: number; rows: number };

/** How an output format writes some of a part's rows, so that they can be joined with others without being decoded. */
export interface FragmentFormat {
  /** Has the engine write one fragment. */
  writer(bench: Workbench, sink: PartSink, path: string): Write;
  /** Whether the task's inputs hold the values at the `stored` places just as `scatter` needs them. */
  mayScatter?(store: Store, task: Task, stored: number[]): Promise<boolean>;
  /** Writes all of a task's fragments to one file, straight from its inputs, where it can. */
  scatter?(bench: Workbench, rows: FragmentRows, sink: PartSink, path: string): Promise<FragmentRange[] | undefined>;
  /** The fragments are in local files. */
  join(
    bench: TaskContext,
    fragments: { file: Pinned; range: ByteRange }[],
    sink: PartSink,
  ): Promise<{ content: Content; bounds?: WrittenPart['bounds'] }>;
}
