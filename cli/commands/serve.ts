import { once } from 'node:events';
import { createServer } from 'node:http';
import { openLog } from '../../infra/log.ts';
import { readSettings } from '../../infra/settings.ts';
import { signInLink } from '../../infra/token.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { assemble, type ProcessParts } from '../assemble.ts';
import { interruptSignal, wasInterrupted } from '../interrupt.ts';
import { print } from '../terminal/output.ts';

interface Address {
  host: string;
  port: number;
}

interface WorkerFlags {
  cores?: number;
  healthPort?: number;
}

/** Time enough to say why a server could not start. */
const REPORT_MILLIS = 500;

export const serve = ({ host, port, cores }: Address & WorkerFlags): Promise<void> =>
  runUntilStopped('serve', { scheduler: { host, port }, worker: true }, { cores });
export const scheduler = (address: Address): Promise<void> =>
  runUntilStopped('scheduler', { scheduler: address, worker: false }, {});
export const worker = (flags: WorkerFlags): Promise<void> => runUntilStopped('worker', { worker: true }, flags);

async function runUntilStopped(
  command: string,
  parts: ProcessParts,
  { cores, healthPort }: WorkerFlags,
): Promise<void> {
  const given = readSettings();
  const settings = { ...given, cores: cores ?? given.cores };
  if (command !== 'serve' && !settings.redisUrl) {
    throw new UnionyardError(
      'misconfigured',
      `"unionyard ${command}" is part of a cluster and needs UNIONYARD_REDIS_URL. On one machine, "unionyard serve" needs nothing.`,
    );
  }
  const log = openLog(settings.logLevel);
  const signal = interruptSignal();
  const running = await assemble(settings, parts, log).catch((error) => {
    // What was opened before the failure would keep reconnecting, and no service manager restarts a process that lives.
    setTimeout(() => process.exit(), REPORT_MILLIS).unref();
    throw error.code === 'EADDRINUSE'
      ? new UnionyardError(
          'misconfigured',
          `Port ${parts.scheduler?.port} is in use. Stop what listens there, or choose another with --port.`,
        )
      : error;
  });
  const health = healthPort ? createServer((_, reply) => reply.end('ok')).listen(healthPort, '127.0.0.1') : undefined;
  log.info(
    {
      store: settings.store,
      url: running.api?.url,
      cores: parts.worker ? settings.cores : undefined,
      queue: settings.redisUrl ? 'redis' : 'embedded',
      node: process.versions.node,
      zoneData: process.versions.tz,
    },
    `The ${command === 'serve' ? 'server' : command} is ready.`,
  );
  if (running.api)
    print(
      `Unionyard is listening on ${running.api.url}\nSign in (the link lasts an hour): ${signInLink(running.api.url, running.api.pass)}`,
    );

  if (!signal.aborted) await once(signal, 'abort');
  log.info('Stopping.');
  await running.stop(wasInterrupted()?.signal === 'SIGTERM');
  health?.close();
  // A connection that is still trying to reach Redis would keep the process alive.
  process.exit(0);
}
