import {
  BaseEdge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Handle,
  type NodeProps,
  Position,
} from '@xyflow/react';
import { use } from 'react';
import { count } from '../../jobs/wording.ts';
import { Icon } from '../controls/icon.tsx';
import { withConnection } from './draft.ts';
import { edit, Select } from './editor.ts';
import type { SourceEdge, SourceNode, UnionNode } from './graph.ts';

/** A connection runs straight for this long, so that the labels of many do not meet where they converge. */
const LABEL_LANE = 190;

function SourceCard({ id, data: { name, origin, place, role } }: NodeProps<SourceNode>) {
  return (
    <div className={place < 0 ? 'node loose' : 'node'}>
      <span className="node-mark">{place < 0 ? <Icon name="table" /> : place + 1}</span>
      {role && <small className="node-role">{role}</small>}
      <span className="node-text" title={`${name}\n${origin}`}>
        <strong>{name}</strong>
        <small className="muted">{origin}</small>
      </span>
      {place < 0 && (
        <button
          type="button"
          className="small nodrag"
          aria-label={`Connect ${name}`}
          onClick={(event) => {
            event.stopPropagation();
            edit((draft) => withConnection(draft, id));
          }}
        >
          Connect
        </button>
      )}
      <Handle type="source" position={Position.Right} />
    </div>
  );
}

function UnionCard({ data: { operation, sources, conflicts } }: NodeProps<UnionNode>) {
  const about = [operation !== 'union' && operation, operation !== 'query' && count(sources, 'source')];
  return (
    <div className="node union">
      <Handle type="target" position={Position.Left} />
      <span className="node-mark">
        <Icon name="union" />
      </span>
      <span className="node-text">
        <strong>Union</strong>
        <small className="muted">{about.filter(Boolean).join(' · ')}</small>
      </span>
      {conflicts > 0 && <span className="badge failed">{count(conflicts, 'conflict')}</span>}
    </div>
  );
}

function Connection({ id, data, sourceX, sourceY, targetX, targetY }: EdgeProps<SourceEdge>) {
  const ends = { sourceX, sourceY, targetX, targetY, sourcePosition: Position.Right, targetPosition: Position.Left };
  const [path] = getBezierPath({ ...ends, sourceX: sourceX + LABEL_LANE });
  const select = use(Select);
  return (
    <>
      <BaseEdge path={`M${sourceX},${sourceY} L${path.slice(1)}`} />
      <EdgeLabelRenderer>
        <button
          type="button"
          className="edge-label small nodrag nopan"
          style={{ transform: `translate(-50%, -50%) translate(${sourceX + LABEL_LANE / 2}px, ${sourceY}px)` }}
          aria-label={`Choose rows and columns of ${data?.name}`}
          title={data?.shaping}
          onClick={() => select(id)}
        >
          <Icon name="filter" />
          <span>{data?.shaping || 'all data'}</span>
        </button>
      </EdgeLabelRenderer>
    </>
  );
}

export const NODE_TYPES = { source: SourceCard, union: UnionCard };
export const EDGE_TYPES = { source: Connection };
