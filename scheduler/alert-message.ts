import { failedChecksOf } from '../jobs/records/check-result.ts';
import type { Alert } from '../jobs/records/job-state.ts';
import { NO_NEWS, type RunSummary } from '../jobs/records/run-record.ts';
import { count, listed } from '../jobs/wording.ts';

const LONGEST_TEXT = 3000;
const WORD_JOINER = '\u2060';

/**
 * The text holds names and values from users' files. In Slack, three characters would start a link or a mention. Services
 * that take Slack's messages make a mention of a bare "@channel".
 */
function asPlainText(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@(?=(all|channel|everyone|here)\b)/gi, `@${WORD_JOINER}`);
}

/** Completes "job NAME". */
function whatHappened({ event, overdue }: Alert, run: RunSummary | undefined): string {
  const inRun = run ? ` (run ${run.id})` : '';
  const { rejected, badFiles, firstBadFiles } = run?.news ?? NO_NEWS;
  switch (event) {
    case 'failed':
      return `failed${inRun}: ${run?.error?.message}`;
    case 'recovered':
      return `has recovered${inRun}.`;
    case 'missing':
      return `got no file for the window ${run?.window?.from} to ${run?.window?.before}${inRun}.`;
    case 'rejected':
      return `has rejected ${count(rejected, 'row')}${inRun}.`;
    case 'set_aside':
      return `has set aside ${count(badFiles, 'file')} that cannot be read${inRun}: ${listed(firstBadFiles)}.`;
    case 'overdue': {
      const last = overdue?.lastNewRowsAt ? `the last came at ${overdue.lastNewRowsAt}` : 'none have come';
      return `is overdue: it expects new rows every ${overdue?.newRowsEvery}, and ${last}.`;
    }
  }
}

/** The body for the webhook. */
export function messageOf(alert: Alert, job: string, run: RunSummary | undefined): object {
  const { event, overdue } = alert;
  const text = `Unionyard: job ${job} ${whatHappened(alert, run)}`;
  const shown = text.length > LONGEST_TEXT ? `${[...text].slice(0, LONGEST_TEXT).join('')}…` : text;
  return {
    text: asPlainText(shown),
    mrkdwn: false,
    event,
    job,
    status: run?.status ?? null,
    ...overdue,
    ...(run && event === 'failed' && { failedChecks: failedChecksOf(run) }),
    run: run ?? null,
  };
}
