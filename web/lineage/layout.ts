import { Graph as Layered, layout, type Point } from '@dagrejs/dagre';
import { must } from '../../jobs/errors.ts';
import type { Graph, GraphEdge, GraphNode } from './graph.ts';

const NODE_WIDTH = 190;
const COLUMN_GAP = 48;
const ROW_GAP = 10;
const MARGIN = 6;
/** Of a node without its name: the padding, and the line that says what it is. */
const BARE_HEIGHT = 32;
const LINE_HEIGHT = 16;
const LETTERS_PER_LINE = 22;
const MOST_LINES = 3;

export interface PlacedNode extends GraphNode {
  label: string;
  box: { left: number; top: number; width: number; height: number };
}

export interface Picture {
  width: number;
  height: number;
  /** From left to right, which is the order in which the keyboard visits them. */
  nodes: PlacedNode[];
  edges: (GraphEdge & { path: string })[];
}

/** Long names mostly differ at their ends, so the middle is what goes. */
function shortened(name: string): string {
  const letters = [...name];
  const most = LETTERS_PER_LINE * MOST_LINES;
  if (letters.length <= most) return name;
  return [...letters.slice(0, LETTERS_PER_LINE - 1), '…', ...letters.slice(LETTERS_PER_LINE - most)].join('');
}

const heightOf = (label: string) => BARE_HEIGHT + LINE_HEIGHT * Math.ceil([...label].length / LETTERS_PER_LINE);

/** Level at each point, so that it leaves and meets nodes at a right angle. */
function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const last = points[at - 1];
    if (!last) return `M${x},${y}`;
    const middle = (last.x + x) / 2;
    return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
  });
  return steps.join(' ');
}

/** An edge bends only in the gaps between columns, so that it passes behind no node. */
function routeOf(from: Point, to: Point, waypoints: Point[], columns: Set<number>): string {
  const reach = (Math.sign(to.x - from.x) * NODE_WIDTH) / 2;
  const passes = waypoints.slice(1, -1).filter(({ x }) => columns.has(x));
  return curveThrough([
    { x: from.x + reach, y: from.y },
    ...passes.flatMap(({ x, y }) => [
      { x: x - reach, y },
      { x: x + reach, y },
    ]),
    { x: to.x - reach, y: to.y },
  ]);
}

/** Lays a graph out in columns, with the rows flowing from left to right. */
export function pictureOf({ nodes, edges }: Graph): Picture {
  const layered = new Layered();
  // Aligned to the top, a dataset that feeds a hundred jobs is in sight with the first of them.
  layered.setGraph({
    rankdir: 'LR',
    align: 'UL',
    ranksep: COLUMN_GAP,
    nodesep: ROW_GAP,
    edgesep: ROW_GAP,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const { id, name } of nodes) layered.setNode(id, { width: NODE_WIDTH, height: heightOf(shortened(name)) });
  for (const { from, to } of edges) layered.setEdge(from, to, {});
  layout(layered);

  const placed = nodes.map((node) => {
    const { x, y, width, height } = layered.node(node.id);
    return { ...node, label: shortened(node.name), box: { left: x - width / 2, top: y - height / 2, width, height } };
  });
  const columns = new Set<number>(nodes.map(({ id }) => layered.node(id).x));
  const routed = edges.map((edge) => {
    const { points } = layered.edge(edge.from, edge.to);
    return { ...edge, path: routeOf(layered.node(edge.from), layered.node(edge.to), points, columns) };
  });
  const { width, height } = layered.graph();
  return {
    width: must(width),
    height: must(height),
    nodes: placed.sort((a, b) => a.box.left - b.box.left || a.box.top - b.box.top),
    edges: routed,
  };
}
