import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDbLedger } from '../dist/infra/ledger/duckdb-ledger.js';
import { encodeRun } from '../dist/infra/ledger/ledger.js';
import { RedisLedger } from '../dist/infra/ledger/redis-ledger.js';
import { Client } from '../dist/jobs/client.js';
import { newRun } from '../dist/jobs/records/run-record.js';
import { kill, startRedis } from '../test/support/servers.mjs';
import { onCleanUp, TOKEN, Yard } from '../test/support/yard.mjs';
import { dataset, duckdb } from './data.mjs';
import { jobOf } from './files.mjs';
import { median, report } from './measure.mjs';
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

const RUNS = 100_000;

function pastRun(number) {
  const at = new Date(Date.now() - (RUNS - number) * 60_000).toISOString();
  const status = number % 97 === 0 ? 'failed' : 'succeeded';
  const sources = [{ name: 'eu', files: 3, read: number, filtered: 0, rejected: 0 }];
  return newRun({
    id: `r${number}`,
    job: `job-${number % 20}`,
    dataset: `w/c/d${number % 10}`,
    definition: {},
    trigger: 'schedule',
    scheduledAt: at,
    createdAt: at,
    window: null,
    status,
    sources,
  });
}

/** Recording the runs one by one would take minutes, so the embedded ledger's table is filled from a file. */
async function fillEmbedded(yard) {
  const path = yard.path('home/ledger.duckdb');
  await (await DuckDbLedger.open(path)).close();
  const rows = Array.from({ length: RUNS }, (_, number) => pastRun(number)).map((run) => {
    const place = `${run.createdAt}|${run.scheduledAt}|${run.id}`;
    return JSON.stringify({
      id: run.id,
      place,
      turn: place,
      job: run.job,
      dataset: run.dataset,
      status: run.status,
      ...encodeRun(run),
    });
  });
  yard.write({ 'runs.json': rows.join('\n') });
  await duckdb(
    `ATTACH '${path}' AS ledger; INSERT INTO ledger.runs BY NAME FROM read_json('${yard.path('runs.json')}')`,
  );
}

async function fillRedis(yard) {
  const ledger = await RedisLedger.open(yard.env.UNIONYARD_REDIS_URL, yard.env.UNIONYARD_REDIS_PREFIX);
  for (let first = 0; first < RUNS; first += 500)
    await Promise.all(Array.from({ length: 500 }, (_, at) => ledger.createRun(pastRun(first + at))));
  await ledger.close();
}

export async function ledger() {
  const FILTERS = [
    {},
    { job: 'job-3' },
    { status: 'failed', job: 'job-3' },
    { status: 'succeeded', dataset: 'w/c/d4', job: 'job-3' },
    { status: 'failed', before: '30d' },
  ];
  console.log('\nA page of 50 from 100,000 runs, through the API (median of 9)');
  for (const [name, redis, fill] of [
    ['embedded', undefined, fillEmbedded],
    ['Redis', await redisServer(), fillRedis],
  ]) {
    const yard = new Yard({ redis, env: { UNIONYARD_TOKEN: TOKEN } });
    await fill(yard);
    const server = await yard.start('serve');
    const client = new Client({ url: server.url, token: TOKEN });
    for (const filter of FILTERS) {
      const times = [];
      let found;
      for (let round = 0; round < 9; round++) {
        const start = performance.now();
        found = (await client.runs(filter)).runs.length;
        times.push(performance.now() - start);
      }
      console.log(
        `  ${name.padEnd(9)} ${median(times).toFixed(0).padStart(4)} ms  ${found} runs  ${JSON.stringify(filter)}`,
      );
    }
    await kill(server.child);
  }
}
