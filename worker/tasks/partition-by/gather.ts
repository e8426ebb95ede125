import pLimit from 'p-limit';
import { awaitAll } from '../../../infra/await-all.ts';
import { isRemote } from '../../../infra/store/location.ts';
import type { Pinned } from '../../../infra/store/store.ts';
import { groupBy } from '../../../jobs/collections.ts';
import { partFormatOf } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import { storedColumns } from '../../../jobs/records/partition-values.ts';
import type { TaskContext } from '../../engine/task-context.ts';
import { copyRanges } from '../../formats/parquet/byte-ranges.ts';
import { PART_FORMATS } from '../../formats/registry.ts';
import { checkUnchanged } from '../../sources/resolved-file.ts';
import type { Cores } from '../cores.ts';
import type { WrittenPart } from '../results.ts';
import { storePart } from '../store-part.ts';
import type { GatherSink } from '../task.ts';

/** A disk flushes several files in one go. An upload holds its bytes in memory. */
const PARTS_AT_ONCE = { local: 16, remote: 4 };

/** Joins the fragments of each of the task's parts, without decoding them. */
export async function gather(bench: TaskContext, sink: GatherSink, cores: Cores): Promise<WrittenPart[]> {
  const files = await fetchFragments(bench, sink);
  const join = async ({ index, partition, rows, fragments }: GatherSink['parts'][number]): Promise<WrittenPart> => {
    const part = { ...sink.part, index, partition, columns: storedColumns(sink.part.columns, partition.values) };
    const local = fragments.map(({ file, range }) => ({ file: must(files.get(file.location)), range }));
    const format = PART_FORMATS[partFormatOf(part.output)].fragments;
    const { content, bounds } = await cores.use(1, bench.signal, () => format.join(bench, local, part));
    return { rows, bounds, ...(await storePart(bench, part, content)) };
  };
  const isUploaded = sink.parts.some(({ fragments }) => fragments.some(({ file }) => isRemote(file.location)));
  const limit = pLimit(isUploaded ? PARTS_AT_ONCE.remote : PARTS_AT_ONCE.local);
  return awaitAll(sink.parts.map((part) => limit(join, part)));
}

/** The fragments of neighbouring folders lie side by side, so one request brings all that the task needs of a file. */
async function fetchFragments(
  { store, folder, signal, newName }: TaskContext,
  sink: GatherSink,
): Promise<Map<string, Pinned>> {
  const fragments = sink.parts.flatMap((part) => part.fragments);
  const files = new Map<string, Pinned>();
  for (const [location, own] of groupBy(fragments, ({ file }) => file.location)) {
    const { file } = own[0];
    const local = isRemote(location) ? { ...file, location: `${folder}/${newName()}` } : file;
    const ranges = own.map(({ range }) => range);
    if (local === file) await checkUnchanged(store, [file]);
    else await copyRanges(store, file, ranges, local.location, signal);
    files.set(location, local);
  }
  return files;
}
