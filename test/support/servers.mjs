import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { provide } from './programs.mjs';

export const BUCKET = 'unionyard-test';

const isFree = (port) =>
  new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false));
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
  });

/** Below the ports that the system hands out by itself. SeaweedFS also takes each of its ports plus 10,000. */
export async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 20_000);
    if ((await isFree(port)) && (await isFree(port + 10_000))) return port;
  }
}

/** Waits for a state: gives the first answer that is truthy. */
export async function until(what, ask, millis = 60_000) {
  let fault;
  for (const end = Date.now() + millis; Date.now() < end; await sleep(50)) {
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      fault = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}`, { cause: fault });
}

export async function kill(child, signal = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const gone = once(child, 'exit');
  child.kill(signal);
  await gone;
}

export async function startRedis(...more) {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'redis-'))];
  const url = `redis://127.0.0.1:${port}`;
  let child;
  const start = async () => {
    const settings = [
      '--bind',
      '127.0.0.1',
      '--port',
      port,
      '--dir',
      folder,
      '--appendonly',
      'yes',
      '--save',
      '',
      '--maxmemory-policy',
      'noeviction',
      ...more,
    ];
    child = spawn(provide('redis'), settings.map(String), { stdio: 'ignore' });
    await until('Redis', async () => {
      const redis = new Redis(url, { retryStrategy: null }).on('error', () => {});
      return redis.ping().finally(() => redis.disconnect());
    });
  };
  await start();
  return {
    url,
    start,
    crash: () => kill(child),
    stop: () => kill(child).then(() => rmSync(folder, { recursive: true })),
  };
}

export const s3Variables = (endpoint) => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: process.env.UNIONYARD_TEST_S3_KEY ?? 'testkey',
  AWS_SECRET_ACCESS_KEY: process.env.UNIONYARD_TEST_S3_SECRET ?? 'testsecret123',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
});

export async function s3Client(endpoint) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const sdk = await import('@aws-sdk/client-s3');
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = s3Variables(endpoint);
  const client = new sdk.S3Client({
    endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: { accessKeyId, secretAccessKey },
    requestChecksumCalculation: 'WHEN_REQUIRED',
  });
  return (command, input) => client.send(new sdk[`${command}Command`]({ Bucket: BUCKET, ...input }));
}

export async function makeBucket(endpoint) {
  const send = await s3Client(endpoint);
  await until('S3', async () => {
    await send('CreateBucket').catch(() => {});
    return send('PutObject', { Key: 'ready', Body: 'yes' });
  });
}

export async function startS3() {
  const folder = mkdtempSync(join(tmpdir(), 'seaweed-'));
  const [s3, master, volume, filer] = [await freePort(), await freePort(), await freePort(), await freePort()];
  const endpoint = `http://127.0.0.1:${s3}`;
  const flags = {
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.port': master,
    'volume.port': volume,
    filer: true,
    'filer.port': filer,
    s3: true,
    's3.port': s3,
    's3.port.iceberg': 0,
    's3.iam': false,
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 256,
    'volume.max': 200,
  };
  const env = { ...s3Variables(endpoint), WEED_MASTER_VOLUME_GROWTH_COPY_1: '1' };
  const child = spawn(
    provide('seaweed'),
    ['-logtostderr=true', 'server', ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)],
    { env, cwd: folder, stdio: 'ignore' },
  );
  const stop = () => kill(child).then(() => rmSync(folder, { recursive: true }));
  await makeBucket(endpoint).catch((error) => stop().then(() => Promise.reject(error)));
  return { endpoint, stop };
}
