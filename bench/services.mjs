import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../dist/jobs/client.js';
import { startRedis } from '../test/support/servers.mjs';
import { onCleanUp, TOKEN, Yard } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { jobOf } from './files.mjs';
import { report } from './measure.mjs';
import { fingerprint } from './results.mjs';

export async function redisServer() {
  const redis = await startRedis();
  onCleanUp(redis.stop);
  return redis.url;
}

export async function timedRun(client, job) {
  const run = await client.wait((await client.submit(job)).run.id);
  if (run.status !== 'succeeded') throw new Error(run.error.message);
  return { run, seconds: (Date.parse(run.finishedAt) - Date.parse(run.createdAt)) / 1000 };
}

/** The seconds of processor time that a process has used. Only Linux says. */
const cpuSeconds = ({ child }) =>
  readFileSync(`/proc/${child.pid}/stat`, 'utf8')
    .split(' ')
    .slice(13, 15)
    .reduce((a, b) => Number(a) + Number(b)) / 100;

export async function cluster(bench) {
  const { repeats } = bench;
  const folder = await dataset(bench, 'csv', 12, 6e6);
  const yard = new Yard({
    redis: await redisServer(),
    env: { UNIONYARD_TOKEN: TOKEN, UNIONYARD_SOURCE_ROOTS: folder },
  });
  const client = new Client({ url: (await yard.start('scheduler')).url, token: TOKEN });
  const [results, prints, workers] = [{}, new Set(), []];
  for (const name of ['one worker', 'two workers']) {
    workers.push(await yard.start('worker', ['--cores', '1']));
    const used = () => workers.reduce((total, worker) => total + cpuSeconds(worker), 0);
    const before = used();
    results[name] = [];
    for (let round = 0; round < repeats; round++) {
      const job = jobOf(folder, 'parquet');
      job.target.dataset = `${name} ${round}`;
      results[name].push(await timedRun(client, job));
      if (round === 0) prints.add(await fingerprint(join(yard.store, 'w/c', job.target.dataset, '*.parquet')));
    }
    console.log(`  ${name}: ${((used() - before) / repeats).toFixed(1)} s of processor time a run`);
  }
  report('Cluster, one-core workers on Redis and a shared folder, CSV to Parquet', results);
  if (prints.size > 1) throw new Error('The results disagree.');
}
