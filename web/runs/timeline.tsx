import type { Run, TaskRecord } from '../../jobs/records/run-record.ts';
import { count, durationInWords } from '../../jobs/wording.ts';
import { millisBetween, tookInWords } from '../controls/wording.ts';
import { lanesOf } from './lanes.ts';

function taskInWords({ id, status, startedAt, finishedAt, rows, method, attempts }: TaskRecord): string {
  const facts = [status, tookInWords(startedAt, finishedAt), rows !== null && count(rows, 'row'), method];
  return `${id}: ${[...facts, attempts > 1 && count(attempts, 'attempt')].filter(Boolean).join(', ')}`;
}

export function Timeline({ run: { stages, tasks, finishedAt: ended }, start }: { run: Run; start: string }) {
  const totalMillis = Math.max(1, millisBetween(start, ended));
  const span = ({ startedAt, finishedAt }: { startedAt: string; finishedAt: string | null }) => ({
    left: `${(100 * millisBetween(start, startedAt)) / totalMillis}%`,
    width: `${(100 * millisBetween(startedAt, finishedAt ?? ended)) / totalMillis}%`,
  });
  return (
    <div className="timeline">
      <span className="muted">Stages</span>
      <div className="lane">
        {[...stages.entries()].map(([place, stage]) => (
          <span
            key={place}
            className="bar stage"
            style={span(stage)}
            title={`${stage.name}: ${tookInWords(stage.startedAt, stage.finishedAt ?? ended)}`}
          >
            {stage.name}
          </span>
        ))}
      </div>
      {lanesOf(tasks).map(({ worker, lanes }) => [
        <span key={worker} className="clipped" title={worker}>
          {worker}
        </span>,
        <div key={`${worker} lanes`}>
          {[...lanes.entries()].map(([place, lane]) => (
            <div key={place} className="lane">
              {lane.map((task) => (
                <span
                  key={task.id}
                  role="img"
                  className={`bar ${task.status}`}
                  style={span(task)}
                  title={taskInWords(task)}
                  aria-label={taskInWords(task)}
                >
                  {task.stage}
                </span>
              ))}
            </div>
          ))}
        </div>,
      ])}
      <span />
      <div className="axis muted">
        <span>0</span>
        <span>{durationInWords(totalMillis / 2)}</span>
        <span>{durationInWords(totalMillis)}</span>
      </div>
    </div>
  );
}
