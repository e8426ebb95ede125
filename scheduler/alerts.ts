import pRetry from 'p-retry';
import { explain, UnionyardError } from '../jobs/errors.ts';
import type { Alert } from '../jobs/records/job-state.ts';
import { iso } from '../jobs/time/time-range.ts';
import { messageOf } from './alert-message.ts';
import type { SchedulerServices } from './services.ts';

const TIMEOUT_MILLIS = 5000;
/** Longer than three tries and the pauses between them. */
const LEASE_MILLIS = 20_000;
/** A message that the webhook has not taken is sent again this often, until it is this old. */
const PAUSE_MILLIS = 60_000;
const PATIENCE_MILLIS = 86_400_000;
/** These answers refuse the message itself. To send it again would only hold up the later ones. */
const BAD_MESSAGE = [400, 413, 422];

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
  if (!reply.ok)
    throw new UnionyardError(BAD_MESSAGE.includes(reply.status) ? 'refused' : 'unavailable', `status ${reply.status}`);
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

/** An alert's key starts with the time at which it came about. */
const raisedAt = ({ key }: Alert) => Date.parse(key.slice(0, key.indexOf(' ')));

/** Whether the alert is done with: sent, or given up. */
async function send({ ledger, notifyUrl, log, now }: SchedulerServices, alert: Alert): Promise<boolean> {
  if (!notifyUrl) return true;
  const [run] = await ledger.summaries(alert.run === undefined ? [] : [alert.run]);
  const job = run?.job ?? alert.job;
  if (job === undefined) return true;
  try {
    await pRetry(() => post(notifyUrl, messageOf(alert, job, run)), {
      retries: 2,
      minTimeout: 500,
      unref: true,
      shouldRetry: (error) => explain(error).handling.retry,
    });
    return true;
  } catch (error) {
    const { message: why, handling } = explain(error);
    const about = { job, run: run?.id, event: alert.event, why };
    if (handling.retry && now() - raisedAt(alert) < PATIENCE_MILLIS) {
      log.warn(about, 'The webhook did not take a message. It will be sent again.');
      return false;
    }
    const message = `The webhook did not take the message "${alert.event}" (${why}), and it is given up.`;
    log.error(about, message);
    if (run) await ledger.appendLog(run.id, [{ time: iso(now()), level: 'error', message }]);
    return true;
  }
}

/** Tells the webhook what it has not been told. It works apart from every run, so a dead webhook holds none up. */
export async function sendAlerts(services: SchedulerServices): Promise<void> {
  const { ledger, now } = services;
  for (const alert of await ledger.list('alert')) {
    // Whoever has the oldest alert sends the later ones too, so that "recovered" never overtakes "failed".
    if (!(await lease(services, alert.key))) return;
    if (!(await send(services, alert))) {
      const leasedUntil = iso(now() + PAUSE_MILLIS);
      await ledger.update('alert', alert.key, (current) => current && { ...current, leasedUntil });
      return;
    }
    await ledger.update('alert', alert.key, () => null);
  }
}
