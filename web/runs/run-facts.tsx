import { causeInWords } from '../../jobs/records/run-cause.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { Facts } from '../controls/layout.tsx';
import { amountInWords, timeInWords, tookInWords, windowInWords } from '../controls/wording.ts';
import { datasetHref, runHref } from '../shell/route.ts';

function Cause(run: Run) {
  const followed = run.causedBy?.runs;
  if (run.retryOf) return <a href={runHref(run.retryOf)}>A retry</a>;
  if (run.trigger === 'manual') return 'Run now';
  if (followed?.length)
    return followed.map(({ job, run: id }) => (
      <a key={id} className="below" href={runHref(id)}>
        The success of {job}
      </a>
    ));
  const words = causeInWords(run);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function RunFacts(run: Run) {
  const { total, done, reused, spliced } = run.partitions;
  const ways = [reused > 0 && `${reused} reused`, spliced > 0 && `${spliced} spliced`].filter(Boolean);
  return (
    <Facts
      of={{
        Rows: amountInWords(run.rows),
        Took: tookInWords(run.startedAt, run.finishedAt),
        Waited: tookInWords(run.createdAt, run.startedAt ?? run.finishedAt),
        Partitions: total > 0 && [`${done} of ${total}`, ...ways].join(', '),
        Target: run.version ? <a href={datasetHref(run.dataset)}>{run.dataset}</a> : run.dataset,
        Version: run.version,
        'Started by': <Cause {...run} />,
        'Asked by': run.requestedBy,
        Recorded: timeInWords(run.createdAt),
        Scheduled: timeInWords(run.scheduledAt) !== timeInWords(run.createdAt) && timeInWords(run.scheduledAt),
        Window: run.window && windowInWords(run.window),
      }}
    />
  );
}
