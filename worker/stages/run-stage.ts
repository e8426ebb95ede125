import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { sum } from '../../jobs/collections.ts';
import type { Union } from '../../jobs/definition/job.ts';
import { surpriseIn } from '../../jobs/guesses.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { hasManyTinyGroups } from '../formats/inspection.ts';
import { FILE_BYTES } from '../planning/partition.ts';
import type { TaskResult } from '../tasks/results.ts';
import { fileStreams } from '../tasks/streams.ts';
import type { Task } from '../tasks/task.ts';
import type { Dispatch } from './dispatch.ts';
import { groupsFor, regrouped } from './exchange.ts';
import type { Progress } from './progress.ts';

export type Work = Pick<Task, 'streams' | 'types' | 'sink' | 'sources'>;

/** Runs a stage: its tasks side by side, and their results in order. */
export type RunStage = (name: string, work: Work[], each?: (result: TaskResult) => void) => Promise<TaskResult[]>;

export interface StageServices {
  plan: number;
  folder: string;
  origin: Task['origin'];
  dispatch: Dispatch;
  progress: Progress;
  now: () => number;
  signal: AbortSignal;
  /** Called before anything is written on the run's behalf. */
  beforeWriting: () => Promise<void>;
}

const piecesOf = ({ streams }: Work) => fileStreams(streams).flatMap((stream) => stream.pieces);

const SMALL_STAGE_BYTES = 16 * 2 ** 20;

/** A task that reads no file is not known to be small. */
function isSmall(work: Work[]): boolean {
  const pieces = work.map(piecesOf);
  const bytes = sum(pieces.flat(), ({ file }) => file.size + FILE_BYTES);
  return bytes <= SMALL_STAGE_BYTES && pieces.every((own) => own.length > 0);
}

/** The run itself holds back its tasks, so `parallelism` and `cores` hold however many workers there are. */
export function stageRunner(
  { parallelism, cores }: Pick<Union, 'parallelism' | 'cores'>,
  services: StageServices,
): RunStage {
  const { plan, folder, origin, dispatch, progress } = services;
  let stages = 0;
  const runTasks = async (name: string, work: Work[], groups?: number, each?: (result: TaskResult) => void) => {
    if (work.length === 0) return [];
    await services.beforeWriting();
    const number = stages++;
    const stage = progress.stage(name, work.length);
    const atOnce = Math.min(parallelism, cores, work.length);
    const stop = new AbortController();
    const signal = AbortSignal.any([services.signal, stop.signal]);
    setMaxListeners(0, signal);
    const limit = pLimit(atOnce);
    const small = isSmall(work);
    const busyLanes = new Set<number>();

    const tasks = work.map((one, index) =>
      limit(async () => {
        signal.throwIfAborted();
        const id = `${plan}.${number}.${index}`;
        // Several threads keep the rows' order with a buffer for each row group, and take quadratic time over those.
        const threads = hasManyTinyGroups(piecesOf(one)) ? 1 : Math.floor(cores / atOnce);
        let lane = 1;
        while (busyLanes.has(lane)) lane++;
        busyLanes.add(lane);
        let started = false;
        try {
          const { result, ...timing } = await dispatch(
            { run: origin.run, plan, id, lane, small, task: { ...one, folder, origin, threads, groups } },
            signal,
            (start) => {
              started = true;
              progress.task(id, name, { ...start, status: 'running' });
            },
          );
          stage.done++;
          each?.(result);
          const rows =
            one.sink.kind === 'part'
              ? sum(result.parts, (part) => part.rows)
              : sum(result.tallies, (tally) => tally.read);
          progress.task(id, name, {
            ...timing,
            status: 'succeeded',
            rows,
            method: result.method,
            threads: result.threads,
          });
          return result;
        } catch (error) {
          const status = signal.aborted || surpriseIn(error) ? 'stopped' : 'failed';
          stop.abort(error);
          if (started) progress.task(id, name, { status, finishedAt: iso(services.now()) });
          throw error;
        } finally {
          busyLanes.delete(lane);
        }
      }),
    );
    // The others are stopped and waited for, so that nothing is written after the run has cleaned up.
    await Promise.allSettled(tasks);
    signal.throwIfAborted();
    return Promise.all(tasks);
  };
  return async (name, work, each) => {
    const groups = groupsFor(work);
    const results = await runTasks(name, work, groups, each);
    return groups ? regrouped(results, (regrouping) => runTasks('regroup', regrouping)) : results;
  };
}
