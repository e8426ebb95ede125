import { Redis, type RedisOptions } from 'ioredis';
import type { UnionyardError } from '../jobs/errors.ts';
import { explainRedis, isNotConnected, isReadOnly, NOT_READY, READ_ONLY } from './redis-errors.ts';

type Options = Omit<RedisOptions, 'replyMapping'>;

const TIMEOUT_MILLIS = 3000;
/** How long a connection stays with a replica before it tries the address again. */
const REPLICA_MILLIS = 1000;
/** What ioredis does after `reconnectOnError`. */
const RECONNECT = { andFail: 1, andResend: 2 } as const;

/** The connections of this process that are ready. */
const connected = new Set<RedisConnection>();

/**
 * A connection that follows its address to the primary. A failover can leave connections open to a server that is now a
 * replica. Only one that writes would notice, so that one has all the others connect again too.
 */
export class RedisConnection extends Redis {
  /** Why it is not connected. ioredis itself only says that it is not. */
  #fault: unknown;

  constructor(url: string, options: Options) {
    super(url, options);
    this.on('error', (error) => {
      this.#fault = error;
    });
    this.on('ready', () => this.#onReady());
    this.on('connect', () => {
      this.#fault = NOT_READY;
    });
    this.on('close', () => {
      connected.delete(this);
      if (this.#fault === NOT_READY) this.#fault = undefined;
    });
  }

  /** Never the URL, which may hold a password. */
  get address(): string {
    return `${this.options.host}:${this.options.port}`;
  }

  /** BullMQ makes the connections on which it waits with this. */
  override duplicate = ((override?: Options) =>
    new RedisConnection('', { ...this.options, ...override })) as Redis['duplicate'];

  /** The command's answer, or its failure explained. */
  ask<T>(command: Promise<T>): Promise<T> {
    return command.catch((error) => Promise.reject(this.#explain(error)));
  }

  #explain(error: unknown): UnionyardError {
    return explainRedis(isNotConnected(error) ? (this.#fault ?? error) : error, this.address);
  }

  async #onReady(): Promise<void> {
    this.#fault = undefined;
    connected.add(this);
    // The address can lead to the old primary for a while yet.
    const info = await this.info('replication').catch(() => '');
    if (!/^role:slave/m.test(info)) return;
    const timer = setTimeout(() => this.leaveReplica(), REPLICA_MILLIS).unref();
    this.once('close', () => clearTimeout(timer));
  }

  leaveReplica(): void {
    this.#fault = READ_ONLY;
    this.disconnect(true);
  }
}

/**
 * A connection that reconnects for as long as it lives. A `waiting` one holds its commands until then, as BullMQ's
 * workers need; any other fails them at once, so that nobody who asks for something is kept hanging.
 */
export async function connectRedis(url: string, kind: 'prompt' | 'waiting'): Promise<RedisConnection> {
  const retrying: Options =
    kind === 'waiting'
      ? { maxRetriesPerRequest: null }
      : {
          enableOfflineQueue: false,
          maxRetriesPerRequest: 0,
          commandTimeout: TIMEOUT_MILLIS,
          autoResendUnfulfilledCommands: false,
        };
  const redis: RedisConnection = new RedisConnection(url, {
    lazyConnect: true,
    connectTimeout: TIMEOUT_MILLIS,
    retryStrategy: (tries) => Math.min(1000, tries * 100),
    reconnectOnError(error) {
      if (!isReadOnly(error)) return false;
      for (const each of connected) if (each.address === redis.address) each.leaveReplica();
      return kind === 'waiting' ? RECONNECT.andResend : RECONNECT.andFail;
    },
    ...retrying,
  });
  try {
    await redis.ask(redis.connect());
    return redis;
  } catch (error) {
    redis.disconnect();
    throw error;
  }
}
