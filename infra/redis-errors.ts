import { explain, UnionyardError } from '../jobs/errors.ts';

export const READ_ONLY = new Error("READONLY You can't write against a read only replica.");
export const NOT_READY = new Error('Redis has taken the connection, and takes no commands yet.');

/** Before Redis 7, a script's error is wrapped in another. */
export const isReadOnly = (error: unknown): boolean => /(^|-)READONLY /.test((error as Error).message);

/** The ways in which ioredis and BullMQ say that a command had no connection. */
export const isNotConnected = (error: unknown): boolean =>
  /^(Stream isn't writeable|Connection is closed|Reached the max retries|Command aborted)/.test(
    (error as Error).message,
  );

const ADVICE: [RegExp, string][] = [
  [/\bOOM /, 'Raise its "maxmemory", or lower UNIONYARD_KEEP_RUNS_DAYS.'],
  [/\bMISCONF /, 'Check its disk.'],
  [/\bNOPERM /, 'Allow the user in UNIONYARD_REDIS_URL all commands, keys and channels under UNIONYARD_REDIS_PREFIX.'],
  [/\b(MOVED|CROSSSLOT) |non local key/, 'Redis Cluster is not supported. Use a single primary.'],
];

function refusal(place: string, message: string): string {
  // Redis repeats the arguments of a command that it does not know, and those can hold the password.
  const said = message.replace(/,? (with args beginning with|script: ).*/s, '');
  const advice = ADVICE.find(([pattern]) => pattern.test(said))?.[1];
  return [`${place} refused a command (${said}).`, advice].filter(Boolean).join(' ');
}

export function explainRedis(cause: unknown, address: string): UnionyardError {
  if (cause instanceof UnionyardError) return cause;
  const { name, code, message } = cause as NodeJS.ErrnoException;
  const place = `Redis at ${address}`;
  const unavailable = (words: string) => new UnionyardError('unavailable', words);
  if (/WRONGPASS|NOAUTH/.test(message))
    return new UnionyardError('misconfigured', `${place} refused the password. Check UNIONYARD_REDIS_URL.`);
  if (isReadOnly(cause))
    return unavailable(
      `${place} is a read-only replica (READONLY). After a failover this passes by itself; otherwise, make UNIONYARD_REDIS_URL name the primary.`,
    );
  if (name === 'ReplyError') return unavailable(refusal(place, message));
  if (name === 'ParserError')
    return new UnionyardError('misconfigured', `What answers at ${address} is not Redis. Check UNIONYARD_REDIS_URL.`);
  if (cause === NOT_READY) return unavailable(`${place} is not ready yet. It may be loading its data.`);
  if (message === 'Command timed out') return unavailable(`${place} is connected, but did not answer in time.`);
  if (!code && !isNotConnected(cause)) return explain(cause);
  return unavailable(
    `Cannot reach ${place} (${code ?? 'not connected'}). Check UNIONYARD_REDIS_URL, and that the server is running.`,
  );
}
