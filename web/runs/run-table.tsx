import { type RunSummary, stageInWords } from '../../jobs/records/run-record.ts';
import { useTicking } from '../controls/clock.ts';
import { Badge } from '../controls/layout.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords, millisBetween, timeInWords, tookInWords, withLocalTimes } from '../controls/wording.ts';
import { inPageWords } from '../fixes/labels.ts';
import { datasetHref, runHref } from '../shell/route.ts';

/** A run that is recorded later than this is not simply the run of its fire time. */
const LATE_MILLIS = 60_000;
const LEADING_FOLDERS = /^(?:s3:)?\/\S*\//;

function noteOf({ error, reason, status, stage, notices, diagnostics }: RunSummary): string | undefined {
  const progress = status === 'running' ? stageInWords(stage) : undefined;
  const note = error?.message ?? reason ?? progress ?? notices[0];
  // There is room only for the first words, which a file's folders would use up.
  return note && withLocalTimes(inPageWords(note, diagnostics)).replace(LEADING_FOLDERS, '');
}

/** A retry or a backfill has a time of its own, and another that it is for. */
function Recorded({ createdAt, scheduledAt, trigger }: RunSummary) {
  const isRepeat = trigger === 'retry' || trigger === 'backfill';
  const isLate = millisBetween(scheduledAt, createdAt) > LATE_MILLIS;
  return (
    <>
      {timeInWords(createdAt)}
      {(isRepeat || isLate) && (
        <small className="muted below">{`${isRepeat ? trigger : 'run'} for ${timeInWords(scheduledAt)}`}</small>
      )}
    </>
  );
}

export function RunTable({ runs }: { runs: RunSummary[] }) {
  useTicking(runs.some(({ status }) => status === 'running'));
  return (
    <Table
      rows={runs}
      numbers={['took', 'rows']}
      columns={{
        status: (run) => <Badge status={run.status} />,
        job: (run) => (
          <a className="clipped name" href={runHref(run.id)} title={run.job}>
            {run.job}
          </a>
        ),
        target: ({ dataset, version }) => (
          <a className="clipped name plain" href={version ? datasetHref(dataset) : undefined} title={dataset}>
            {dataset}
          </a>
        ),
        recorded: (run) => <Recorded {...run} />,
        took: (run) => tookInWords(run.startedAt, run.finishedAt),
        rows: (run) => amountInWords(run.rows),
        note: (run) => (
          <span className="clipped name muted" title={noteOf(run)}>
            {noteOf(run)}
          </span>
        ),
      }}
    />
  );
}
