import { groupBy } from '../../jobs/collections.ts';
import type { JobLinks } from '../../jobs/records/lineage.ts';

export interface GraphNode {
  id: string;
  kind: 'job' | 'dataset' | 'path';
  name: string;
}

export interface GraphEdge {
  from: string;
  to: string;
  kind: 'rows' | 'bad-rows' | 'after';
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export const idOf = (kind: GraphNode['kind'], name: string): string => `${kind}:${name}`;

export function graphOf(jobs: JobLinks[]): Graph {
  const nodes = new Map<string, GraphNode>();
  const edges: GraphEdge[] = [];
  const targets = new Map(jobs.map(({ job, writes }) => [job, writes]));

  function node(kind: GraphNode['kind'], name: string): string {
    const id = idOf(kind, name);
    nodes.set(id, { id, kind, name });
    return id;
  }

  for (const { job, reads, paths, writes, errorsInto, after } of jobs) {
    const own = node('job', job);
    for (const path of paths) edges.push({ from: node('path', path), to: own, kind: 'rows' });
    for (const dataset of reads) edges.push({ from: node('dataset', dataset), to: own, kind: 'rows' });
    edges.push({ from: own, to: node('dataset', writes), kind: 'rows' });
    if (errorsInto) edges.push({ from: own, to: node('dataset', errorsInto), kind: 'bad-rows' });
    // A job mostly reads what the one before it writes, and that is already drawn.
    const unread = after.filter((earlier) => !reads.includes(targets.get(earlier) ?? ''));
    for (const earlier of unread) edges.push({ from: node('job', earlier), to: own, kind: 'after' });
  }
  return { nodes: [...nodes.values()], edges };
}

function reached(starts: string[], neighboursOf: (id: string) => string[]): Set<string> {
  const found = new Set(starts);
  // A loop over a set also visits what is added on the way.
  for (const id of found) {
    for (const next of neighboursOf(id)) found.add(next);
  }
  return found;
}

export function neighboursIn({ edges }: Graph) {
  const leaving = groupBy(edges, (edge) => edge.from);
  const arriving = groupBy(edges, (edge) => edge.to);
  return {
    before: (id: string) => arriving.get(id)?.map((edge) => edge.from) ?? [],
    behind: (id: string) => leaving.get(id)?.map((edge) => edge.to) ?? [],
  };
}

function within({ nodes, edges }: Graph, ids: Set<string>): Graph {
  return {
    nodes: nodes.filter(({ id }) => ids.has(id)),
    edges: edges.filter(({ from, to }) => ids.has(from) && ids.has(to)),
  };
}

/** Some nodes, with all that feeds them and all that they feed. */
export function traced(graph: Graph, ids: string[]): Graph {
  const { before, behind } = neighboursIn(graph);
  return within(graph, new Set([...reached(ids, before), ...reached(ids, behind)]));
}

/** The parts of a graph that have nothing to do with each other. */
export function componentsOf(graph: Graph): Graph[] {
  const { before, behind } = neighboursIn(graph);
  const seen = new Set<string>();
  const components: Graph[] = [];
  for (const { id } of graph.nodes) {
    if (seen.has(id)) continue;
    const members = reached([id], (each) => [...before(each), ...behind(each)]);
    for (const member of members) seen.add(member);
    components.push(within(graph, members));
  }
  return components;
}
