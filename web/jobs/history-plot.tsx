import { most } from '../../jobs/collections.ts';
import type { RunSummary } from '../../jobs/records/run-record.ts';
import { timeInWords } from '../controls/wording.ts';
import { runHref } from '../shell/route.ts';

interface PlotProps {
  /** Oldest first. */
  runs: RunSummary[];
  /** Null where it is not known. */
  valueOf(run: RunSummary): number | null;
  inWords(value: number): string;
}

export function HistoryPlot({ runs, valueOf: measure, inWords }: PlotProps) {
  const top = Math.max(
    1,
    most(runs, (run) => measure(run) ?? 0),
  );
  return (
    <div className="card-body plot">
      <div className="scale muted">
        <span>{inWords(top)}</span>
        <span>0</span>
      </div>
      <ol>
        {runs.map((run) => {
          const value = measure(run);
          const retried = run.retryOf ? `, retried ${timeInWords(run.createdAt)}` : '';
          const label = `${timeInWords(run.scheduledAt)}${retried}: ${value === null ? run.status : inWords(value)}`;
          return (
            <li key={run.id} title={label}>
              <a
                href={runHref(run.id)}
                tabIndex={-1}
                className={run.status}
                style={{ height: `${(100 * (value ?? 0)) / top}%` }}
              >
                <span className="unseen">{label}</span>
              </a>
            </li>
          );
        })}
      </ol>
      <div className="axis muted">
        <span>{timeInWords(runs[0]?.scheduledAt)}</span>
        <span>{runs.length > 1 && timeInWords(runs.at(-1)?.scheduledAt)}</span>
      </div>
    </div>
  );
}
