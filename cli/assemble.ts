import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Catalog } from '../infra/catalog/catalog.ts';
import type { Ledger } from '../infra/ledger/ledger.ts';
import type { Coordination } from '../infra/ledger/turns.ts';
import type { Log } from '../infra/log.ts';
import type { BullTasks } from '../infra/queue/bull-tasks.ts';
import { VERSION } from '../infra/release.ts';
import type { Settings } from '../infra/settings.ts';
import { SERVER_TOKEN_NAME } from '../jobs/records/access.ts';
import { localServices, performerOf } from '../worker/services.ts';

export interface ProcessParts {
  scheduler?: { host: string; port: number } | undefined;
  worker: boolean;
}

export interface Running {
  /** Where the API listens, and the pass for a link to its page, if this process has one. */
  api?: { url: string; pass: string } | undefined;
  stop(drain: boolean): Promise<void>;
}

async function openRedisLedger(url: string, prefix: string) {
  const { RedisLedger } = await import('../infra/ledger/redis-ledger.ts');
  return RedisLedger.open(url, prefix);
}

export async function openLedger({ redisUrl, redisPrefix, home }: Settings): Promise<Ledger> {
  if (redisUrl) return openRedisLedger(redisUrl, redisPrefix);
  const { DuckDbLedger } = await import('../infra/ledger/duckdb-ledger.ts');
  return DuckDbLedger.open(join(home, 'ledger.duckdb'));
}

async function openBackEnd(settings: Settings, log: Log): Promise<Omit<Coordination, 'now'> & { tasks?: BullTasks }> {
  const { redisUrl: url, redisPrefix: prefix } = settings;
  if (!url) {
    const { MemoryQueue } = await import('../infra/queue/memory-queue.ts');
    return { ledger: await openLedger(settings), queue: new MemoryQueue() };
  }
  const [ledger, { BullQueue }] = await Promise.all([
    openRedisLedger(url, prefix),
    import('../infra/queue/bull-queue.ts'),
  ]);
  for (const risk of await ledger.risks()) log.warn(risk);
  const queue = await BullQueue.open({ url, prefix });
  return { ledger, queue, tasks: queue.tasks };
}

/** A server that listens on every address is reached on loopback. */
function urlOf(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://127.0.0.1:${port}`;
  return host.includes(':') ? `http://[${host}]:${port}` : `http://${host}:${port}`;
}

/** Wires up a long-running process: a scheduler, a worker, or both. */
export async function assemble(
  settings: Settings,
  parts: ProcessParts,
  log: Log,
  performer = performerOf(settings),
): Promise<Running> {
  const catalog = new Catalog(performer.store, settings.store);
  const backEnd = { ...(await openBackEnd(settings, log)), now: performer.now };
  const stops: ((drain: boolean) => Promise<unknown>)[] = [() => backEnd.ledger.close(), () => backEnd.queue.close()];
  const stop = async (drain: boolean) => {
    for (const each of stops.splice(0).reverse()) await each(drain);
  };
  try {
    await catalog.store.folders(catalog.layout.own);
    // A record of a newer format is refused now, not when a run first meets it.
    await Promise.all([backEnd.ledger.list('job'), backEnd.ledger.runs({ limit: 1 })]);
    let api: Running['api'];
    if (parts.scheduler) {
      const [{ buildServer }, { startHeartbeat }, { ensureToken }, { Credentials }, { readerOf }] = await Promise.all([
        import('../scheduler/api/server.ts'),
        import('../scheduler/heartbeat.ts'),
        import('../infra/token.ts'),
        import('../scheduler/access/credentials.ts'),
        import('./reader.ts'),
      ]);
      const reader = readerOf({ ...localServices(settings, performer), roots: settings.sourceRoots });
      const services = { ...settings, ...backEnd, catalog, log, reader };
      const credentials = new Credentials(services, await ensureToken(settings));
      const app = await buildServer(services, credentials, VERSION);
      stops.push(() => app.close());
      await app.listen(parts.scheduler);
      api = {
        pass: await credentials.issuePass(SERVER_TOKEN_NAME, 'link'),
        url: urlOf(parts.scheduler.host, (app.server.address() as AddressInfo).port),
      };
      stops.push(startHeartbeat(services));
    }
    if (parts.worker) {
      const { startWorker } = await import('../worker/service/start-worker.ts');
      stops.push(await startWorker({ ...backEnd, settings, catalog, performer, log }));
    }
    return { api, stop };
  } catch (error) {
    await stop(false);
    throw error;
  }
}
