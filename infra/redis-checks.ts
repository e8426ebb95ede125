import { diagnostic } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { RedisConnection } from './redis.ts';

/** A managed server may not say, which is no fault. */
const infoOf = (redis: RedisConnection): Promise<string> => redis.info().catch(() => '');

/** Tries the newest command that the ledger needs, since forks of Redis number their releases in their own ways. */
export async function checkRedisVersion(redis: RedisConnection, sortedSet: string): Promise<void> {
  try {
    await redis.ask(redis.zmscore(sortedSet, ''));
  } catch (error) {
    if (!/unknown command/i.test((error as Error).message)) throw error;
    const version = /^redis_version:(\S+)/m.exec(await infoOf(redis))?.[1] ?? 'unknown';
    const words = `Unionyard needs Redis 6.2 or later. The one at ${redis.address} (version ${version}) lacks the command ZMSCORE.`;
    throw new UnionyardError('misconfigured', diagnostic('redis_too_old', words));
  }
}

/** The settings under which Redis could lose an accepted job. */
export async function redisRisks(redis: RedisConnection): Promise<string[]> {
  const info = await infoOf(redis);
  const risks: string[] = [];
  if (/^aof_enabled:0/m.test(info))
    risks.push('Redis runs without "appendonly yes", so a crash would lose accepted jobs and schedule cursors.');
  if (/^maxmemory_policy:(?!noeviction)/m.test(info))
    risks.push('Redis may evict keys. Set "maxmemory-policy noeviction".');
  return risks;
}
