import { randomBytes } from 'node:crypto';
import { realpath, stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import { withScratch } from '../../infra/scratch.ts';
import type { Pinned, Store } from '../../infra/store/store.ts';
import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { wrongGuess } from '../../jobs/guesses.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import { Engine, EngineError } from '../engine/engine.ts';
import { explainEngine } from '../engine/engine-errors.ts';
import type { InputFormat, SpliceBench } from '../formats/format.ts';
import { commonFormat, OUTPUT_FORMATS } from '../formats/registry.ts';
import { checkUnchanged } from '../sources/resolved-file.ts';
import { type Checked, checkPart, checkRows, type LocalPart } from './check-rows.ts';
import { takeSelectionStep } from './compare-rows.ts';
import type { Cores } from './cores.ts';
import { countRows, exampleRows } from './count-rows.ts';
import { fetchInputs } from './fetch-inputs.ts';
import { findFaults, verifyPieces } from './find-faults.ts';
import { handOver } from './hand-over.ts';
import { inspectFiles } from './inspect-files.ts';
import { keyRanges, rankKeys } from './key-ranges.ts';
import { match, probe } from './match-keys.ts';
import { cutIntoFragments } from './partition-by/cut.ts';
import { gather } from './partition-by/gather.ts';
import { spread } from './partition-by/spread.ts';
import { asStored, locatePieces } from './partition-by/values.ts';
import type { TaskResult } from './results.ts';
import { sendBuckets } from './send-buckets.ts';
import { fileStreams } from './streams.ts';
import { census, firstRows, sample, surveyPieces } from './survey.ts';
import { statedCounts, tallyOf } from './tallies.ts';
import { type PartSink, piecesIn, type Subtask, type Task } from './task.ts';
import type { Workbench } from './workbench.ts';
import { regroup, writeBuckets } from './write-buckets.ts';
import { writePart } from './write-part.ts';

export interface TaskServices {
  store: Store;
  cores: Cores;
  scratch: string;
  /** For all of this process's tasks together. */
  memory: number;
}

/** Beyond this a thread gains nothing over spilling to disk. */
const MOST_MEMORY_PER_THREAD = 2 ** 30;

const NOTHING_MADE: TaskResult = {
  tallies: [],
  removed: 0,
  notices: [],
  rejects: [],
  method: 'engine',
  threads: 1,
  parts: [],
};

/** Does one task: fetch its input, compute on a core, hand over what it made. Only the middle step holds the core. */
export async function performTask(task: Task, services: TaskServices, signal: AbortSignal): Promise<TaskResult> {
  const subtask: Subtask = (work) => performTask({ ...task, ...work }, services, signal);
  const checking = { store: services.store, subtask };
  if (task.sink.kind === 'check')
    return { ...NOTHING_MADE, ...(await checkRows(checking, task.streams, task.sink.checks)) };
  if (task.sink.kind === 'faults')
    return { ...NOTHING_MADE, faults: await findFaults(fileStreams(task.streams), subtask) };
  if (task.sink.kind === 'inspect')
    return { ...NOTHING_MADE, inspections: await inspectFiles(task.sink, services, signal) };
  return withScratch(services.scratch, async (scratch) => {
    const folder = await realpath(scratch);
    let names = 0;
    const stored = asStored(task);
    const base = { task: stored, store: services.store, folder, signal, newName: () => `t${names++}` };
    if (task.sink.kind === 'spread') return spread(task, task.sink, folder, checking);
    if (task.sink.kind === 'gather') return { ...NOTHING_MADE, method: 'splice', parts: await gather(base, task.sink) };
    const withEngine = <T>(
      wanted: number,
      readable: string[],
      work: (engine: Engine, threads: number, memory: number) => Promise<T>,
    ) =>
      services.cores.use(wanted, signal, async (threads) => {
        const memory = threads * Math.min(MOST_MEMORY_PER_THREAD, services.memory / services.cores.total);
        const engine = new Engine({ threads, memory, folder, readable, signal });
        return work(engine, threads, memory).finally(() => engine.close());
      });
    const sink = stored.sink.kind === 'part' ? stored.sink : undefined;
    const splicing = commonFormat(piecesIn(task))?.splicing;
    const spliced =
      sink &&
      splicing?.isPossible(stored) &&
      (await withEngine(1, [], (engine) => bySplicing({ ...base, engine }, sink, splicing)));
    if (!spliced && sink?.method === 'splice') throw wrongGuess({ about: 'splice' });
    if (!spliced) return byEngine(base, withEngine, (part) => checkPart(checking, task, part));
    return { ...spliced, ...(sink?.checks && (await checkRows(checking, task.streams, sink.checks))) };
  });
}

type Base = Pick<Workbench, 'task' | 'store' | 'folder' | 'signal' | 'newName'>;
type WithEngine = <T>(
  wanted: number,
  readable: string[],
  work: (engine: Engine, threads: number, memory: number) => Promise<T>,
) => Promise<T>;

async function bySplicing(
  bench: SpliceBench,
  sink: PartSink,
  splicing: NonNullable<InputFormat['splicing']>,
): Promise<TaskResult | undefined> {
  try {
    const spliced = await splicing.splice(bench, sink);
    if (!spliced) return undefined;
    const { content, inputs, bounds, ...counts } = spliced;
    const part = { ...counts, ...(await handOver(bench, sink, content)), bounds: bounds() };
    await checkUnchanged(
      bench.store,
      inputs.map(({ piece }) => piece.file),
    );
    const filteredFrom = ({ piece, stream }: (typeof inputs)[number]) =>
      stream.projection.filters.length > 0 ? statedCounts(piece).read - must(counts.pieceRows?.[piece.ordinal]) : 0;
    const uncounted = inputs.filter(({ stream }) => stream.source !== COUNTED);
    const tallies = uncounted.map((input) =>
      tallyOf(input.stream.source, [{ ...statedCounts(input.piece), filtered: filteredFrom(input) }]),
    );
    const removed = sum(inputs, (input) => (input.stream.source === COUNTED ? filteredFrom(input) : 0));
    return { ...NOTHING_MADE, tallies, removed, method: 'splice', parts: [part] };
  } catch (error) {
    // The other way can say which row is at fault, and set it aside.
    if (error instanceof EngineError) return undefined;
    throw error;
  }
}

async function byEngine(
  base: Base,
  withEngine: WithEngine,
  check: (part: LocalPart) => Promise<Checked>,
): Promise<TaskResult> {
  const { task, store, folder, signal } = base;
  const { sink } = task;
  const fetched = await fetchInputs(task, store, folder, signal);
  const path = `${folder}/part`;
  const compute = async (engine: Engine, threads: number, memory: number) => {
    const bench: Workbench = { ...base, engine, memory, fetched, tallies: [], removed: 0, notices: [], rejects: [] };
    if (sink.kind === 'verify') await verifyPieces(bench);
    const converted =
      sink.kind === 'part' && !leavesRowsOut(task)
        ? await commonFormat(piecesIn(task))?.convert?.(bench, sink, path)
        : undefined;
    const made = {
      method: converted ? ('convert' as const) : ('engine' as const),
      part: sink.kind === 'part' ? (converted ?? (await writePart(bench, sink, path))) : undefined,
      buckets: sink.kind === 'buckets' ? await writeBuckets(bench, sink) : undefined,
      fragments: sink.kind === 'cut' ? await cutIntoFragments(bench, sink, path) : undefined,
      located: sink.kind === 'locate' ? await locatePieces(bench, sink.columns) : undefined,
      sample: sink.kind === 'sample' ? await sample(bench, sink.operation) : undefined,
      keyRanges: sink.kind === 'order' ? await keyRanges(bench, sink.operation) : undefined,
      ranks: sink.kind === 'rank' ? await rankKeys(bench, sink) : undefined,
      rows: sink.kind === 'rows' ? await firstRows(bench, sink.limit) : undefined,
      census: sink.kind === 'census' ? await census(bench, sink.bounds) : undefined,
      counts: sink.kind === 'count' ? await countRows(bench) : undefined,
      examples: sink.kind === 'examples' ? await exampleRows(bench) : undefined,
      surveys: sink.kind === 'survey' ? await surveyPieces(bench) : undefined,
      ...(sink.kind === 'select' && { buckets: await takeSelectionStep(bench, sink) }),
      ...(sink.kind === 'regroup' && { buckets: await regroup(bench, sink.files) }),
      ...(sink.kind === 'probe' && { buckets: await probe(bench, sink) }),
      ...(sink.kind === 'match' && (await match(bench, sink))),
    };
    return { ...made, bench, threads };
  };
  const { bench, part, buckets, fragments, ...rest } = await withEngine(
    task.threads,
    fetched.inPlace.map((file) => file.location),
    compute,
  )
    .catch((error) => Promise.reject(explainEngine(error)))
    // Whatever came of reading a file that has changed, good or bad, says nothing about the file.
    .finally(() => checkUnchanged(store, fetched.inPlace));

  const checked = part ? await check({ ...part, path }) : {};

  const limit = pLimit(8);
  const attempt = randomBytes(6).toString('hex');
  const keep = async (file: string, name: string): Promise<Pinned> => {
    const kept = { location: `${task.folder}/${attempt}-${name}.parquet`, size: (await stat(file)).size, stamp: '' };
    await store.write(kept.location, { file }, { signal, passing: true });
    return kept;
  };
  const file = fragments && (await keep(path, 'fragments'));
  return {
    ...rest,
    fragments: file && fragments.map((fragment) => ({ ...fragment, file })),
    tallies: bench.tallies,
    removed: bench.removed,
    notices: bench.notices,
    parts:
      part && sink.kind === 'part'
        ? [{ ...part, bounds: await boundsOf(sink, path), ...(await handOver(base, sink, { file: path })) }]
        : [],
    buckets: buckets && (await sendBuckets(base, buckets, `${task.folder}/${attempt}-buckets`)),
    rejects: await limit.map(bench.rejects, async ({ piece, path, filtered }, at) => {
      return { input: piece.file.location, filtered, ordinal: piece.ordinal, ...(await keep(path, `rejects-${at}`)) };
    }),
    ...checked,
  };
}

/** Only the engine can leave out the rows that lose in a merge, or that have no key. */
const leavesRowsOut = ({ streams }: Task) =>
  fileStreams(streams).some(({ projection, pieces }) => projection.keys || pieces.some((piece) => piece.lost));

const boundsOf = (sink: PartSink, path: string) =>
  'folder' in sink.to ? undefined : OUTPUT_FORMATS[sink.output.format].boundsOf?.(path, sink);
