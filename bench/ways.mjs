import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runJob } from '../dist/cli/library.js';
import { Client } from '../dist/jobs/client.js';
import { BUCKET, s3Client, startS3 } from '../test/support/servers.mjs';
import { BIN, onCleanUp, TOKEN, Yard } from '../test/support/yard.mjs';
import { duckdb } from './data.mjs';
import { FEATURES, jobFor, readingsIn, SOURCES, statementFor } from './features.mjs';
import { fresh, statementCommand } from './files.mjs';
import { measure } from './measure.mjs';
import { redisServer, timedRun } from './services.mjs';

const SIZES = { '12,000 rows': 12e3, '3 million rows': 3e6 };

async function timed(work) {
  const start = performance.now();
  await work();
  return { seconds: (performance.now() - start) / 1000 };
}

async function rowsIn(glob) {
  const [[rows]] = await duckdb(`SELECT count(*) FROM read_parquet('${glob}')`);
  return Number(rows);
}

async function startServers({ work }) {
  const embedded = new Yard({ env: { UNIONYARD_TOKEN: TOKEN, UNIONYARD_SOURCE_ROOTS: work } });
  const s3 = await startS3();
  onCleanUp(s3.stop);
  const env = { UNIONYARD_TOKEN: TOKEN, UNIONYARD_SOURCE_ROOTS: `s3://${BUCKET}/in` };
  const cluster = new Yard({ redis: await redisServer(), s3: s3.endpoint, env });
  const clientOf = ({ url }) => new Client({ url, token: TOKEN });
  for (const _ of [1, 2]) await cluster.start('worker', ['--cores', '1']);
  return {
    serve: clientOf(await embedded.start('serve')),
    cluster: clientOf(await cluster.start('scheduler')),
    onS3: uploader(await s3Client(s3.endpoint)),
  };
}

/** Gives the address of a folder's copy on S3, which is made once. */
function uploader(send) {
  const sent = new Set();
  return async (folder) => {
    const prefix = `in/${basename(folder)}`;
    for (const source of sent.has(folder) ? [] : SOURCES) {
      for (const name of readdirSync(join(folder, source)))
        await send('PutObject', { Key: `${prefix}/${source}/${name}`, Body: readFileSync(join(folder, source, name)) });
    }
    sent.add(folder);
    return `s3://${BUCKET}/${prefix}`;
  };
}

/** Each way gives its seconds and, where it makes the whole result, the rows of that. */
function waysOf({ work }, servers, feature, folder, dataset) {
  const job = jobFor(feature, folder, dataset);
  const output = join(work, 'out/one.parquet');
  const command = (...args) => measure([process.execPath, BIN, ...args], fresh(work));
  const publishedRows = () => rowsIn(join(work, 'out/w/c', dataset, '**/part-*.parquet'));
  const served = async (client, definition) => {
    const { seconds } = await timedRun(client, definition);
    return { seconds, rows: (await client.dataset(`w/c/${dataset}`)).rows };
  };
  return {
    async DuckDB() {
      const { seconds } = await measure(statementCommand(statementFor(feature, folder, output)), fresh(work));
      return { seconds, rows: await rowsIn(feature.copy ? `${output}/*/*` : output) };
    },
    async union() {
      if (!feature.flags) return {};
      const inputs = SOURCES.map((name) => join(folder, name));
      const { seconds } = await command('union', ...inputs, ...feature.flags, '--stable-for', '0s', '-o', output);
      return { seconds, rows: await rowsIn(output) };
    },
    async run() {
      const { seconds } = await command('run', new Yard().write({ 'job.json': job }).path('job.json'));
      return { seconds, rows: await publishedRows() };
    },
    async library() {
      const env = fresh(work);
      const { seconds } = await timed(() => runJob(job, { env }));
      return { seconds, rows: await publishedRows() };
    },
    serve: () => served(servers.serve, job),
    cluster: async () => served(servers.cluster, jobFor(feature, await servers.onS3(folder), dataset)),
    preview: () => timed(() => servers.serve.preview(job)),
    download: () => timed(async () => (await servers.serve.download(`w/c/${dataset}`)).arrayBuffer()),
  };
}

/** Each feature through each way in, on a small and a large input. */
export async function ways(bench) {
  const servers = await startServers(bench);
  const features = Object.entries(FEATURES).filter(([name]) => name.includes(bench.only ?? ''));
  for (const [size, rows] of Object.entries(SIZES)) {
    console.log(`\n${size}, in seconds`);
    for (const [at, [name, feature]] of features.entries()) {
      const folder = await readingsIn(bench, feature.from ?? 'parquet', rows);
      const results = {};
      for (const [way, take] of Object.entries(waysOf(bench, servers, feature, folder, `d${rows}-${at}`)))
        results[way] = await take();
      const times = Object.entries(results).map(
        ([way, { seconds }]) => `${way} ${(seconds?.toFixed(2) ?? '').padEnd(5)}`,
      );
      console.log(`  ${name.padEnd(12)} ${times.join('  ')}`);
      const counts = new Set(Object.values(results).flatMap((result) => result.rows ?? []));
      if (counts.size > 1) throw new Error(`The results of ${name} disagree: ${[...counts].join(', ')} rows.`);
    }
  }
}
