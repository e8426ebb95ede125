import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { RedisLedger } from '../../infra/ledger/redis-ledger.ts';
import { startRedis, until } from '../support/servers.mjs';
import { onCleanUp, Yard } from '../support/yard.mjs';

async function ownRedis(...settings) {
  const server = await startRedis('--repl-diskless-sync-delay', '0', ...settings);
  const admin = new Redis(server.url).on('error', () => {});
  onCleanUp(() => server.stop());
  onCleanUp(() => admin.disconnect());
  return { ...server, admin, port: Number(new URL(server.url).port) };
}

/** Like the host name of a managed Redis: new connections go where it leads now, and open ones stay where they are. */
async function movableAddress(port) {
  const address = { port, url: '' };
  const relay = createServer({ noDelay: true }, (client) =>
    pipeline(client, connect({ port: address.port, host: '127.0.0.1', noDelay: true }), client, () => {}),
  );
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => relay.close());
  address.url = `redis://127.0.0.1:${relay.address().port}`;
  return address;
}

test('after a failover that keeps connections open, the scheduler and the worker go on with the new primary', async () => {
  const [first, second] = await Promise.all([ownRedis(), ownRedis()]);
  await second.admin.replicaof('127.0.0.1', first.port);
  const address = await movableAddress(first.port);
  const job = { sources: [{ path: 'in/a.csv' }], target: { workspace: 'w', collection: 'c', dataset: 'out' } };
  const yard = new Yard({ redis: address.url }).write({ 'in/a.csv': 'v\none\n', 'job.json': job });
  const [scheduler] = await Promise.all([yard.start('scheduler'), yard.start('worker')]);
  const readiness = async () => (await fetch(`${scheduler.url}/readyz`)).status;
  expect(await yard.json('submit', 'job.json', '--wait')).toMatchObject({ rows: 1 });
  expect([await readiness(), await first.admin.wait(1, 0)]).toEqual([200, 1]);

  await second.admin.replicaof('NO', 'ONE');
  await first.admin.replicaof('127.0.0.1', second.port);
  expect(await readiness()).toBe(503);
  // The address is slow to follow, so every connection first comes back to the old primary.
  const connectionsOf = async ({ admin }) => (await admin.client('LIST', 'TYPE', 'normal')).trim().split('\n');
  await until('the processes to connect again', async () => (await connectionsOf(first)).length > 8);
  expect((await yard.cli('submit', 'job.json')).stderr).not.toContain('Cannot reach');

  address.port = second.port;
  const stayed = async () => (await connectionsOf(first)).length + (await first.admin.pubsub('CHANNELS')).length;
  await until('all connections but ours to leave', async () => (await stayed()) === 1 && (await readiness()) === 200);
  await until('the ledger to be listened to', async () => (await second.admin.pubsub('CHANNELS')).length === 1);
  yard.write({ 'in/a.csv': 'v\none\ntwo\n' });
  expect(await yard.json('submit', 'job.json', '--wait')).toMatchObject({ rows: 2, version: 2 });
});

test('a worker that loses Redis while it starts ends, so that it can be started again', async () => {
  const { port } = await ownRedis();
  // The first two connections are the ledger's.
  let connections = 0;
  const relay = createServer((client) => {
    if (++connections > 2) client.destroy();
    else pipeline(client, connect({ port, host: '127.0.0.1' }), client, () => {});
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => relay.close());
  const yard = new Yard({ redis: `redis://127.0.0.1:${relay.address().port}` });
  expect(await yard.cli('worker')).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot reach Redis') });
});

test('a Redis without ZMSCORE is refused at the start', async () => {
  const { url } = await ownRedis('--rename-command', 'ZMSCORE', '');
  await expect(RedisLedger.open(url, 'old')).rejects.toThrow(/needs Redis 6\.2 or later.*\(version \d.*lacks/);
});

test('"Cannot reach Redis" is said only of one that is out of reach', async () => {
  const { url, admin, crash } = await ownRedis();
  const ledger = await RedisLedger.open(url, 'words');
  onCleanUp(() => ledger.close());
  const failure = () => ledger.checkWritable().catch((error) => error.message);

  await admin.config('SET', 'maxmemory', 1);
  expect(await failure()).toMatch(/^Redis at \S+ refused a command \(OOM .*Raise its "maxmemory"/);
  await admin.config('SET', 'maxmemory', 0);

  await admin.replicaof('127.0.0.1', (await ownRedis()).port);
  // The second comes while the connection is being made again.
  for (const _ of ['first', 'second']) expect(await failure()).toMatch(/^Redis at \S+ is a read-only replica/);
  await admin.replicaof('NO', 'ONE');
  await expect.poll(failure).toBeUndefined();

  await admin.acl('SETUSER', 'default', '-set');
  expect(await failure()).toMatch(/refused a command \(NOPERM /);
  await crash();
  await expect.poll(failure).toMatch(/^Cannot reach Redis at \S+ \(ECONNREFUSED\)/);
});
