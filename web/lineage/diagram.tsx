import { useCallback, useId, useMemo, useState } from 'react';
import { listed } from '../../jobs/wording.ts';
import { datasetHref, jobHref } from '../shell/route.ts';
import { type Graph, neighboursIn, traced } from './graph.ts';
import { type Health, LEVELS, worstOf } from './health.ts';
import { type PlacedNode, pictureOf } from './layout.ts';

const HREFS = { job: jobHref, dataset: datasetHref, path: () => undefined };
const KINDS = { job: 'Job', dataset: 'Dataset', path: 'Files' };

interface BoxProps {
  node: PlacedNode;
  health: Health | undefined;
  /** The names of the nodes that lead to it, for those who cannot see the arrows. */
  fedBy: string[];
  isDimmed: boolean;
  onPoint(id: string | undefined): void;
}

function Box({ node: { id, kind, name, label, box }, health, fedBy, isDimmed, onPoint }: BoxProps) {
  const about = health ? `${KINDS[kind]}, ${health.words}` : KINDS[kind];
  return (
    <a
      className="lineage-node"
      href={HREFS[kind](name)}
      style={box}
      title={`${name}\n${about}${fedBy.length > 0 ? `\nFed by ${listed(fedBy)}` : ''}`}
      data-kind={kind}
      data-level={health?.level}
      data-dimmed={isDimmed}
      onPointerEnter={() => onPoint(id)}
      onPointerLeave={() => onPoint(undefined)}
      onFocus={() => onPoint(id)}
      onBlur={() => onPoint(undefined)}
    >
      <code>{label}</code>
      <small>
        {health && <b aria-hidden="true">{LEVELS[health.level].sign} </b>}
        {about}
      </small>
    </a>
  );
}

/** It scrolls only the frame, where `scrollIntoView` would also move the page. */
function centre(frame: HTMLElement | null, box: PlacedNode['box'] | undefined): void {
  if (!frame || !box) return;
  frame.scrollTo(box.left - (frame.clientWidth - box.width) / 2, box.top - (frame.clientHeight - box.height) / 2);
}

/** One connected graph. Pointing at a node dims all that neither feeds it nor is fed by it. */
export function Diagram({ graph, health }: { graph: Graph; health: Map<string, Health> }) {
  const arrow = useId();
  const { width, height, nodes, edges } = useMemo(() => pictureOf(graph), [graph]);
  const [pointed, setPointed] = useState<string>();
  const lit = pointed === undefined ? undefined : new Set(traced(graph, [pointed]).nodes.map(({ id }) => id));
  const isDimmed = (id: string) => lit?.has(id) === false;
  const { before } = neighboursIn(graph);
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  // It is chosen once for each layout, so that no change of health moves the view under the reader.
  const [first, setFirst] = useState({ nodes, box: worstOf(nodes, health)?.box });
  if (first.nodes !== nodes) setFirst({ nodes, box: worstOf(nodes, health)?.box });
  const showFirst = useCallback((frame: HTMLElement | null) => centre(frame, first.box), [first]);
  return (
    <li ref={showFirst} className="lineage-diagram">
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id={arrow} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0,0 L8,4 L0,8z" />
          </marker>
          {edges.map(({ from, to, kind, path }) => (
            <path
              key={`${from} ${to} ${kind}`}
              className="lineage-edge"
              d={path}
              markerEnd={`url(#${arrow})`}
              data-kind={kind}
              data-dimmed={isDimmed(from) || isDimmed(to)}
            />
          ))}
        </svg>
        {nodes.map((node) => (
          <Box
            key={node.id}
            node={node}
            health={health.get(node.id)}
            fedBy={before(node.id).flatMap((id) => names.get(id) ?? [])}
            isDimmed={isDimmed(node.id)}
            onPoint={setPointed}
          />
        ))}
      </div>
    </li>
  );
}
