import {
  Background,
  ControlButton,
  Controls,
  type Node,
  type NodeChange,
  Panel,
  ReactFlow,
  useNodesInitialized,
  useReactFlow,
  useViewportStore,
} from '@xyflow/react';
import { type DragEvent, type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react';
import { Icon } from '../controls/icon.tsx';
import { type Draft, type Point, withCard, withConnection, withDataset, withoutCard } from './draft.ts';
import { edit } from './editor.ts';
import { graphOf, isCrowded, isTidy, tidied, UNION } from './graph.ts';
import { EDGE_TYPES, NODE_TYPES } from './nodes.tsx';

export const DRAGGED_DATASET = 'application/x-unionyard-dataset';
const FIT = { minZoom: 0.35, maxZoom: 1, padding: '16px' } as const;
const DELETE_KEYS = ['Delete', 'Backspace'];
const CARD_CENTRE = { x: 120, y: 28 };

interface CanvasProps {
  draft: Draft;
  conflicts: number;
  selected: string | undefined;
  onSelect(id: string | undefined): void;
}

/** Fits the view when the graph or a panel leaves a node out of it. Otherwise the view stays where it was put. */
function useKeptInView(shape: string): void {
  const flow = useReactFlow();
  const measured = useNodesInitialized();
  const [right, bottom] = [useViewportStore((view) => view.width), useViewportStore((view) => view.height)];
  const seen = useRef('');
  useEffect(() => {
    const layout = `${right} ${bottom} ${shape}`;
    if (!measured || seen.current === layout) return;
    const { x, y, width, height } = flow.getNodesBounds(flow.getNodes());
    const view = flow.getViewport();
    const [left, top] = [view.x + x * view.zoom, view.y + y * view.zoom];
    const room = [left, top, right - left - width * view.zoom, bottom - top - height * view.zoom];
    if (!seen.current || view.zoom < 1 || Math.min(...room) < 0) void flow.fitView(FIT);
    seen.current = layout;
  }, [flow, measured, right, bottom, shape]);
}

const withPlace = (draft: Draft, id: string, at: Point): Draft =>
  id === UNION ? { ...draft, unionAt: at } : withCard(draft, id, { at });

export function Canvas({ draft, conflicts, selected, onSelect }: CanvasProps) {
  const flow = useReactFlow();
  const graph = useMemo(() => graphOf(draft, selected, conflicts), [draft, selected, conflicts]);
  // The draft holds the places. The sizes that the library measures are given back to it with each node.
  const [sizes, setSizes] = useState<Record<string, Node['measured']>>({});
  const nodes = useMemo<Node[]>(
    () => graph.nodes.map((node) => ({ ...node, measured: sizes[node.id] })),
    [graph, sizes],
  );
  const drags = useRef(0);
  const [tidyings, setTidyings] = useState(0);

  useKeptInView(`${nodes.length} ${graph.edges.length} ${JSON.stringify(sizes)} ${tidyings}`);

  function apply(change: NodeChange): void {
    if (change.type === 'dimensions') setSizes((all) => ({ ...all, [change.id]: change.dimensions }));
    if (change.type === 'select' && change.selected) onSelect(change.id);
    if (change.type !== 'position' || !change.position) return;
    const { id, position } = change;
    edit((current) => withPlace(current, id, position), `move ${id} ${drags.current}`);
  }

  function drop(event: DragEvent): void {
    const dataset = event.dataTransfer.getData(DRAGGED_DATASET);
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    if (dataset) edit((current) => withDataset(current, dataset, { x: x - CARD_CENTRE.x, y: y - CARD_CENTRE.y }));
  }

  /** The library's own handler hears these keys on the whole page, even behind a dialog. */
  function removeOnDelete(event: KeyboardEvent<HTMLElement>): void {
    const id = (event.target as Element).closest<HTMLElement>('.react-flow__node')?.dataset.id ?? selected;
    if (!DELETE_KEYS.includes(event.key) || id === undefined || id === UNION) return;
    edit((current) => withoutCard(current, id));
    event.currentTarget.focus();
  }

  function tidy(): void {
    edit(tidied);
    setTidyings(tidyings + 1);
  }

  return (
    <ReactFlow
      aria-label="Canvas"
      className={isCrowded(draft) ? 'crowded' : undefined}
      tabIndex={-1}
      nodes={nodes}
      edges={graph.edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      minZoom={0.1}
      connectionRadius={60}
      deleteKeyCode={null}
      selectNodesOnDrag={false}
      onKeyDown={removeOnDelete}
      onNodesChange={(changes) => {
        for (const change of changes) apply(change);
      }}
      onNodeDragStart={() => drags.current++}
      onConnect={({ source }) => edit((current) => withConnection(current, source))}
      onEdgeClick={(_, edge) => onSelect(edge.id)}
      onPaneClick={() => onSelect(undefined)}
      onDragOver={(event) => event.preventDefault()}
      onDrop={drop}
    >
      <Background gap={20} />
      <Controls position="top-right" showInteractive={false} fitViewOptions={FIT}>
        {!isTidy(draft) && (
          <ControlButton aria-label="Tidy up" title="Tidy up" onClick={tidy}>
            <Icon name="tidy" />
          </ControlButton>
        )}
      </Controls>
      {draft.cards.length === 0 && draft.settings.query === undefined && (
        <Panel position="top-center" className="canvas-hint">
          Drag datasets here from the explorer, or drop files from your computer.
        </Panel>
      )}
    </ReactFlow>
  );
}
