import { withCommas } from '../../jobs/wording.ts';
import type { Graph } from './graph.ts';
import { type Health, LEVELS } from './health.ts';

const EDGES = { rows: 'Rows', 'bad-rows': 'Bad rows', after: 'Runs after' };

/** It also counts the jobs at each level. */
export function Legend({ graph, health }: { graph: Graph; health: Map<string, Health> }) {
  const levels = graph.nodes.filter(({ kind }) => kind === 'job').map(({ id }) => health.get(id)?.level);
  return (
    <ul className="lineage-legend" aria-label="Legend">
      <li className="muted">Jobs:</li>
      {Object.entries(LEVELS).map(([level, { sign, label }]) => (
        <li key={level} data-level={level}>
          <b aria-hidden="true">{sign}</b> {label} {withCommas(levels.filter((each) => each === level).length)}
        </li>
      ))}
      {Object.entries(EDGES).map(([kind, label]) => (
        <li key={kind}>
          <svg width="24" height="8" aria-hidden="true">
            <path className="lineage-edge" data-kind={kind} d="M0,4 H24" />
          </svg>{' '}
          {label}
        </li>
      ))}
    </ul>
  );
}
