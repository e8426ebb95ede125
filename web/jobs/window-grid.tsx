import { type KeyboardEvent, useMemo } from 'react';
import { groupBy } from '../../jobs/collections.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import type { RunSummary } from '../../jobs/records/run-record.ts';
import { Section } from '../controls/layout.tsx';
import { timeInWords, windowInWords } from '../controls/wording.ts';
import { runHref } from '../shell/route.ts';
import { cellsOf, scheduledWindows } from './windows.ts';

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Hundreds of cells are one stop for the Tab key, and the arrows go from run to run. */
function step({ key, currentTarget, target }: KeyboardEvent<HTMLElement>): void {
  const links = [...currentTarget.querySelectorAll<HTMLElement>('a[href]')];
  links[links.indexOf(target as HTMLElement) + (STEPS[key] ?? 0)]?.focus();
}

export function WindowGrid({ job, runs }: { job: JobDetail; runs: RunSummary[] }) {
  const { windowSchedule, held, missing } = job;
  const scheduled = useMemo(() => scheduledWindows({ windowSchedule, held, missing }), [windowSchedule, held, missing]);
  const cells = cellsOf(job, scheduled, runs);
  const [first, last] = [cells.at(0), cells.at(-1)];
  if (!first || !last) return null;
  const newestRun = cells.findLast((cell) => cell.run);
  const aside = job.windowed && <small className="muted">Green where the target holds the window</small>;
  return (
    <Section title={job.windowed ? 'Windows' : 'History'} aside={aside}>
      <div className="card-body stack">
        <ol className="windows" onKeyDown={step}>
          {cells.map((cell) => {
            const { time, window, status, run } = cell;
            const label = `${window ? windowInWords(window) : timeInWords(time)}: ${status}`;
            return (
              <li key={time} className={`cell ${status}`} title={label}>
                <a href={run && runHref(run)} tabIndex={cell === newestRun ? undefined : -1}>
                  <span className="unseen">{label}</span>
                </a>
              </li>
            );
          })}
        </ol>
        <div className="legend muted">
          <span className="grow">{windowInWords({ from: first.window?.from ?? first.time, before: last.time })}</span>
          {[...groupBy(cells, (cell) => cell.status)].map(([status, { length }]) => (
            <span key={status}>
              <i className={`cell ${status}`} /> {`${length} ${status}`}
            </span>
          ))}
        </div>
      </div>
    </Section>
  );
}
