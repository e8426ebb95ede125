import { Redis } from 'ioredis';
import { Client } from '../dist/jobs/client.js';
import { startProxy } from '../test/support/s3-proxy.mjs';
import { startS3 } from '../test/support/servers.mjs';
import { onCleanUp, TOKEN, Yard } from '../test/support/yard.mjs';
import { duckdb } from './data.mjs';
import { redisServer, timedRun } from './services.mjs';

/** Enough for nearly every task to have rows for every group of buckets. */
const ROWS_A_FILE = 150;

async function importFiles(yard, files) {
  const folder = yard.path(`files-${files}`);
  const rows = `SELECT i AS id, i // ${ROWS_A_FILE} AS file FROM range(${files * ROWS_A_FILE}) t(i)`;
  await duckdb(`COPY (${rows}) TO '${folder}' (FORMAT parquet, PARTITION_BY file)`);
  await yard.json('datasets', 'import', `w/c/in${files}`, folder);
}

async function redisCounts(redis) {
  const info = await redis.info('all');
  return [/total_commands_processed:(\d+)/, /total_net_input_bytes:(\d+)/].map((name) => Number(name.exec(info)[1]));
}

/** Counts from now on. */
function watchS3(proxy) {
  const counts = { all: 0, files: 0, reads: 0, recordBytes: 0 };
  proxy.choose = ({ method, url, headers }) => {
    counts.all++;
    if (/-buckets\b/.test(url)) counts[method === 'PUT' ? 'files' : 'reads']++;
    if (method === 'PUT' && url.includes('/tasks/')) counts.recordBytes += Number(headers['content-length']);
  };
  return counts;
}

const secondsOf = ({ startedAt, finishedAt }) => ((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000).toFixed(1);

/** What a run asks of Redis and S3, with a task for each of 10 and of 1,000 tiny files, and as many buckets. */
export async function requests({ scale }) {
  const [url, s3] = [await redisServer(), await startS3()];
  onCleanUp(s3.stop);
  const proxy = await startProxy(s3.endpoint);
  const redis = new Redis(url);
  onCleanUp(() => redis.disconnect());
  const env = { UNIONYARD_TOKEN: TOKEN, UNIONYARD_PARTITION_SIZE: '1' };
  const yard = new Yard({ redis: url, s3: proxy.endpoint, env });
  const sizes = [10, Math.ceil(1000 * Math.min(scale, 1))];
  for (const files of sizes) await importFiles(yard, files);
  const client = new Client({ url: (await yard.start('scheduler')).url, token: TOKEN });
  await yard.start('worker');

  for (const files of sizes) {
    for (const operation of ['distinct', 'union']) {
      const [before, asked] = [await redisCounts(redis), watchS3(proxy)];
      const { run } = await timedRun(client, {
        sources: [{ dataset: `w/c/in${files}` }],
        operation,
        parallelism: files,
        cores: files,
        target: { workspace: 'w', collection: 'c', dataset: `${operation}${files}` },
      });
      if (run.rows !== files * ROWS_A_FILE) throw new Error(`${operation} gave ${run.rows} rows.`);
      const [commands, bytes] = (await redisCounts(redis)).map((count, at) => count - before[at]);
      const stages = run.stages.map((stage) => `${stage.name} (${stage.tasks} tasks, ${secondsOf(stage)} s)`);
      console.log(`\n${operation} of ${files} Parquet files on S3: ${stages.join(', ')}`);
      console.log(`  S3: ${asked.all} requests, ${asked.recordBytes} bytes of task records`);
      console.log(`  Exchange: ${asked.files} files, ${asked.reads} reads`);
      console.log(`  Redis: ${commands} commands, ${bytes} bytes sent to it`);
    }
  }
}
