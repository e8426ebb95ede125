import type { JobView } from '../../jobs/records/job-record.ts';
import type { ListedDataset } from '../../jobs/records/reports.ts';
import { type Graph, type GraphNode, idOf } from './graph.ts';

/** From worst to best. Each has a sign of its own, so that nothing is told by colour alone. */
export const LEVELS = {
  failed: { sign: '✕', label: 'Failed' },
  behind: { sign: '!', label: 'Behind' },
  paused: { sign: '‖', label: 'Paused' },
  unknown: { sign: '○', label: 'Nothing yet' },
  healthy: { sign: '✓', label: 'Healthy' },
};
export type Level = keyof typeof LEVELS;

export interface Health {
  level: Level;
  words: string;
}

export const needsAttention = (health: Health | undefined): boolean =>
  health?.level === 'failed' || health?.level === 'behind';

type JobStanding = Pick<JobView, 'name' | 'dataset' | 'problems' | 'paused' | 'lastRun'>;

function healthOfJob({ problems, paused, lastRun }: JobStanding): Health {
  const words = [...problems, ...(paused ? ['paused'] : [])].join(', ');
  if (problems.includes('failed')) return { level: 'failed', words };
  if (problems.length > 0) return { level: 'behind', words };
  if (paused) return { level: 'paused', words };
  return lastRun ? { level: 'healthy', words: 'healthy' } : { level: 'unknown', words: 'has not run' };
}

/** By node. A path has no health, and a dataset has one only if it is absent or a job of its own is in trouble. */
export function healthOf({ nodes }: Graph, jobs: JobStanding[], datasets: ListedDataset[]): Map<string, Health> {
  const health = new Map<string, Health>();
  for (const job of jobs) {
    const own = healthOfJob(job);
    health.set(idOf('job', job.name), own);
    if (needsAttention(own)) health.set(idOf('dataset', job.dataset), { level: 'behind', words: 'not up to date' });
  }
  const present = new Set(datasets.map(({ name }) => name));
  for (const { id, kind, name } of nodes) {
    if (kind === 'dataset' && !present.has(name)) health.set(id, { level: 'unknown', words: 'no data' });
    if (kind === 'job' && !health.has(id)) health.set(id, { level: 'unknown', words: 'not saved' });
  }
  return health;
}

/** The node to look at first: a job that has failed, else one that is behind, else the first job. */
export function worstOf<N extends GraphNode>(nodes: N[], health: Map<string, Health>): N | undefined {
  const jobs = nodes.filter(({ kind }) => kind === 'job');
  return jobs.toSorted((a, b) => urgencyOf([a], health) - urgencyOf([b], health))[0];
}

/** Lower for nodes of which the worst is worse. Only trouble counts, so that the rest keep their order. */
export function urgencyOf(nodes: GraphNode[], health: Map<string, Health>): number {
  const has = (level: Level) => nodes.some(({ id }) => health.get(id)?.level === level);
  if (has('failed')) return 0;
  return has('behind') ? 1 : 2;
}
