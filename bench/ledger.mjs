import { DuckDbLedger } from '../dist/infra/ledger/duckdb-ledger.js';
import { encodeRun } from '../dist/infra/ledger/ledger.js';
import { RedisLedger } from '../dist/infra/ledger/redis-ledger.js';
import { Client } from '../dist/jobs/client.js';
import { newRun } from '../dist/jobs/records/run-record.js';
import { kill } from '../test/support/servers.mjs';
import { TOKEN, Yard } from '../test/support/yard.mjs';
import { duckdb } from './data.mjs';
import { median } from './measure.mjs';
import { redisServer } from './services.mjs';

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
