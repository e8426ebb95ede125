import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { provide } from '../support/programs.mjs';
import { freePort, kill, until } from '../support/servers.mjs';
import { onCleanUp, ROOT, Yard } from '../support/yard.mjs';

const SECRETS = {
  UNIONYARD_TOKEN: 'compose-token',
  REDIS_PASSWORD: 'compose-redis',
  S3_SECRET_KEY: 'compose-s3-secret',
};
const config = (env, ...flags) =>
  execFileSync(inject('compose'), [...flags, '--env-file', '.env.example', 'config', '--format', 'json'], {
    cwd: ROOT,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });

test('the file for AWS leaves the local S3 server out', () => {
  const env = { ...SECRETS, UNIONYARD_STORE: 's3://b/p', AWS_REGION: 'eu-west-1', AWS_ACCESS_KEY_ID: 'key' };
  const { services } = JSON.parse(config(env, '-f', 'docker-compose.yml', '-f', 'docker-compose.aws.yml'));
  expect(Object.keys(services)).toEqual(['redis', 'scheduler', 'worker']);
  expect(services.worker.environment).toMatchObject({ UNIONYARD_STORE: 's3://b/p', AWS_ENDPOINT_URL: '' });
});

test('the compose file has no secret of its own, and publishes ports on loopback only', () => {
  expect(() => config({})).toThrow(/set it in .env/);
  const services = Object.entries(JSON.parse(config(SECRETS)).services);
  expect(services.flatMap(([, { ports = [] }]) => ports.map((port) => port.host_ip))).toEqual([
    '127.0.0.1',
    '127.0.0.1',
  ]);
  expect(services.filter(([, service]) => !service.healthcheck).map(([name]) => name)).toEqual(['bucket']);
  expect(readFileSync(join(ROOT, 'Dockerfile'), 'utf8')).toMatch(/^USER node$/m);
});

test('no two builds share a tag, each process has a memory budget, and only the relay can reach SeaweedFS', () => {
  const { services, networks } = JSON.parse(config(SECRETS));
  const namesOf = (matches) => Object.keys(services).filter((name) => matches(services[name]));
  expect(namesOf(({ build }) => build)).toEqual(['bucket', 's3', 'scheduler', 'worker']);
  expect(namesOf(({ build, image }) => build && image)).toEqual([]);

  const budgetsOf = ({ scheduler, worker }) => [scheduler, worker].map((each) => each.environment.UNIONYARD_MEMORY);
  expect(budgetsOf(services)).toEqual(['1GiB', '1GiB']);
  expect(budgetsOf(JSON.parse(config({ ...SECRETS, UNIONYARD_MEMORY: '3GiB' })).services)).toEqual(['3GiB', '3GiB']);

  expect([services.seaweedfs.networks, services.seaweedfs.ports]).toEqual([{ storage: null }, undefined]);
  expect(namesOf((service) => 'storage' in service.networks)).toEqual(['s3', 'seaweedfs']);
  expect(networks.storage.internal).toBe(true);
});

test("its services' commands and health checks, as processes on loopback, run a job", async () => {
  const yard = new Yard().write({ 'redis/.keep': '', 'weed/.keep': '' });
  const ports = {};
  for (const port of [6379, 8333, 8334, 7420, 7421, 'master', 'volume', 'filer']) ports[port] = await freePort();
  const local = config(SECRETS)
    .replace(/(@redis|\/s3):/g, (host) => `${host[0]}127.0.0.1:`)
    .replace("host: 'seaweedfs'", "host: '127.0.0.1'")
    .replaceAll('0.0.0.0', '127.0.0.1')
    .replace(/\b(6379|8333|8334|7420|7421)\b/g, (port) => ports[port])
    .replace('-dir=/data', `-dir=${yard.path('weed')}`);
  const { redis, seaweedfs, s3, bucket, scheduler, worker } = JSON.parse(local).services;
  const background = (program, args, env) => {
    const child = spawn(program, args, { cwd: yard.path('redis'), env, stdio: 'ignore' });
    onCleanUp(() => kill(child));
  };
  const node = (args, env) => execFileSync(process.execPath, args, { cwd: ROOT, env, stdio: 'pipe' });

  background(provide('redis'), [...redis.command.slice(1), '--bind', '127.0.0.1', '--port', ports[6379]]);
  background(
    provide('seaweed'),
    [...seaweedfs.command, ...['master', 'volume', 'filer'].map((role) => `-${role}.port=${ports[role]}`)],
    seaweedfs.environment,
  );
  await until('SeaweedFS', async () => (await fetch(seaweedfs.healthcheck.test.at(-1))).ok);
  background(process.execPath, [...s3.entrypoint.slice(1), ...s3.command], {});
  await until('the relay', () => node(s3.healthcheck.test.slice(2), {}));
  expect((await fetch(`${worker.environment.AWS_ENDPOINT_URL}/unionyard`)).status).toBe(403);
  for (const _ of ['first', 'again']) node([...bucket.entrypoint.slice(1), ...bucket.command], bucket.environment);
  Object.assign(yard.env, scheduler.environment);
  await yard.start('scheduler', [...scheduler.command.slice(1), '--port', String(ports[7420])]);
  const { output } = await yard.start('worker', worker.command.slice(1));
  expect(output.stderr).toContain(`"zoneData":"${process.versions.tz}"`);
  for (const { healthcheck } of [scheduler, worker]) node(healthcheck.test.slice(2), {});

  for (const name of ['orders_eu', 'orders_us', 'orders_apac'])
    await yard.json('datasets', 'import', `sales/raw/${name}`, join(ROOT, 'examples/data', name));
  expect(await yard.json('submit', join(ROOT, 'examples/all-orders.yaml'), '--wait')).toMatchObject({
    rows: 9,
    location: 's3://unionyard/sales/curated/orders/',
  });
});
