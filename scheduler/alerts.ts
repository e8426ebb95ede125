import pRetry from 'p-retry';
import { explain, UnionyardError } from '../jobs/errors.ts';
import type { Alert } from '../jobs/records/job-record.ts';
import { iso } from '../jobs/time/time-range.ts';
import { messageOf } from './alert-message.ts';
import type { SchedulerServices } from './services.ts';

const TIMEOUT_MILLIS = 5000;
/** Longer than three tries and the pauses between them. */
const LEASE_MILLIS = 20_000;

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

/** Of several schedulers, one gets the alert. Should that one die before it has sent it, another gets it later. */
function lease({ ledger, now }: SchedulerServices, key: string): Promise<boolean> {
  return ledger.transact(async (transaction) => {
    const alert = await transaction.get('alert', key);
    if (!alert || (alert.leasedUntil ?? '') > iso(now())) return false;
    transaction.put('alert', key, { ...alert, leasedUntil: iso(now() + LEASE_MILLIS) });
    return true;
  });
}

async function send({ ledger, notifyUrl, log }: SchedulerServices, alert: Alert): Promise<void> {
  if (!notifyUrl) return;
  const [run] = await ledger.summaries(alert.run === undefined ? [] : [alert.run]);
  const job = run?.job ?? alert.job;
  if (job === undefined) return;
  await pRetry(() => post(notifyUrl, messageOf(alert, job, run)), {
    retries: 2,
    minTimeout: 500,
    unref: true,
    shouldRetry: (error) => explain(error).handling.retry,
  }).catch((error) =>
    log.warn({ job, run: run?.id, why: explain(error).message }, 'The webhook did not take a message.'),
  );
}

/** Tells the webhook what it has not been told. It works apart from every run, so a dead webhook holds none up. */
export async function sendAlerts(services: SchedulerServices): Promise<void> {
  for (const alert of await services.ledger.list('alert')) {
    // Whoever has the oldest alert sends the later ones too, so that "recovered" never overtakes "failed".
    if (!(await lease(services, alert.key))) return;
    await send(services, alert);
    await services.ledger.update('alert', alert.key, () => null);
  }
}
