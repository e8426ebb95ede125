import pRetry from 'p-retry';
import { explain, UnionyardError } from '../jobs/errors.ts';
import type { Alert } from '../jobs/records/job-record.ts';
import { type Run, summaryOf } from '../jobs/records/run-record.ts';
import type { SchedulerServices } from './services.ts';

const TIMEOUT_MILLIS = 5000;

/** Slack shows `text`, in which these three characters would start a link or a mention. */
const forSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function messageOf({ event }: Alert, run: Run) {
  const text =
    event === 'failed'
      ? `Unionyard: job ${run.job} failed (run ${run.id}): ${run.error?.message}`
      : `Unionyard: job ${run.job} has recovered (run ${run.id}).`;
  return { text: forSlack(text), event, job: run.job, status: run.status, run: summaryOf(run) };
}

/** The URL is a secret, so a failure holds neither it nor an error's text that might quote it. */
async function post(url: string, message: object): Promise<void> {
  const reply = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(message),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  }).catch((error) => {
    throw new UnionyardError('unavailable', error.cause?.code ?? error.name);
  });
  await reply.body?.cancel().catch(() => {});
  if (!reply.ok) throw new UnionyardError('unavailable', `status ${reply.status}`);
}

/** Tells the webhook what it has not been told. It works apart from every run, so a dead webhook holds none up. */
export async function sendAlerts({ ledger, notifyUrl, log }: SchedulerServices): Promise<void> {
  for (const alert of await ledger.list('alert')) {
    // Of several schedulers, the one that removes the alert sends it.
    let ours = false;
    await ledger.update('alert', alert.key, (current) => {
      ours = current !== undefined;
      return ours ? null : undefined;
    });
    const run = ours && notifyUrl ? await ledger.run(alert.run) : undefined;
    if (!run || !notifyUrl) continue;
    await pRetry(() => post(notifyUrl, messageOf(alert, run)), {
      retries: 2,
      minTimeout: 500,
      unref: true,
      shouldRetry: (error) => explain(error).handling.retry,
    }).catch((error) => log.warn({ run: run.id, why: explain(error).message }, 'The webhook did not take a message.'));
  }
}
