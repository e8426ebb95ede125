import { useQuery } from '@tanstack/react-query';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import type { Window } from '../../jobs/time/time-range.ts';
import { listed } from '../../jobs/wording.ts';
import { Section } from '../controls/layout.tsx';
import { Note } from '../controls/note.tsx';
import { Loaded } from '../controls/states.tsx';
import { timeInWords, windowInWords, withLocalTimes } from '../controls/wording.ts';
import { RunDiagnostics } from '../fixes/run-diagnostics.tsx';
import { runRecord } from '../runs/run-queries.ts';
import { Allowed } from '../shell/role.tsx';
import { jobHref, runHref } from '../shell/route.ts';

const LISTED_GAPS = 3;

interface HealthProps {
  job: JobDetail;
  gaps: Window[];
  onBackfill(): void;
}

function LinkButton({ to, children }: { to: string; children: string }) {
  return (
    <a className="button" href={to}>
      {children}
    </a>
  );
}

function LastFailure({ id }: { id: string }) {
  return (
    <Section title="The last run failed" aside={<a href={runHref(id)}>Open the run</a>}>
      <Loaded query={useQuery(runRecord(id))}>{(run) => <RunDiagnostics run={run} of="errors" />}</Loaded>
    </Section>
  );
}

/** What is wrong with a job, and what holds it up, each with the way on. */
export function JobHealth({ job, gaps, onBackfill }: HealthProps) {
  const { lastRun, overdueSince, definition, heldBy } = job;
  const backfill = (
    <Allowed to="runJobs">
      <button type="button" onClick={onBackfill}>
        Fill the gaps
      </button>
    </Allowed>
  );
  return (
    <>
      {lastRun?.error && <LastFailure key={lastRun.id} id={lastRun.id} />}
      {overdueSince && (
        <Note tone="notice">
          Overdue since {timeInWords(overdueSince)}: it expects new rows every {definition.expect?.newRowsEvery}.
        </Note>
      )}
      {gaps.length > 0 && (
        <Note tone="notice" action={backfill}>
          The target lacks{' '}
          {listed(
            gaps.map((gap) => windowInWords(gap)),
            LISTED_GAPS,
          )}
          .
        </Note>
      )}
      {heldBy.map(({ job: holder, reason }) => (
        <Note key={reason} tone="notice" action={holder && <LinkButton to={jobHref(holder)}>Open that job</LinkButton>}>
          Held up: {withLocalTimes(reason)}
        </Note>
      ))}
    </>
  );
}
