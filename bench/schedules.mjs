import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../dist/jobs/client.js';
import { kill } from '../test/support/servers.mjs';
import { TOKEN, Yard } from '../test/support/yard.mjs';
import { median, millisOf } from './measure.mjs';
import { redisServer } from './services.mjs';

const JOBS = 500;
const ZONES = ['UTC', 'Europe/Berlin', 'America/New_York', 'Asia/Tokyo'];

/** No two have the same schedule, and none comes due within twelve hours. */
function jobOf(number) {
  const timezone = ZONES[number % ZONES.length];
  const hourNow = Number(new Date().toLocaleString('en-GB', { timeZone: timezone, hour: 'numeric', hourCycle: 'h23' }));
  return {
    name: `job-${number}`,
    sources: [{ rows: [{ id: number }] }],
    target: { workspace: 'w', collection: 'c', dataset: `d${number}` },
    schedule: { cron: `${number % 60} ${(hourNow + 13 + Math.floor(number / 60)) % 24} * * *` },
    timezone,
  };
}

/** The longest that /healthz takes to answer while `work` goes on. */
async function slowestHealthCheck(url, work) {
  let isDone = false;
  const working = work().finally(() => {
    isDone = true;
  });
  const checking = async () => {
    let slowest = 0;
    while (!isDone) {
      slowest = Math.max(slowest, await millisOf(async () => (await fetch(`${url}/healthz`)).text()));
      await sleep(5);
    }
    return slowest;
  };
  return (await Promise.all([checking(), working]))[0];
}

async function fill(yard, scale) {
  const server = await yard.start('serve');
  const client = new Client({ url: server.url, token: TOKEN });
  for (let number = 0; number < JOBS; number++) await client.submit(jobOf(number));
  const runs = [];
  for (let number = 0; number < Math.min(JOBS, JOBS * scale); number++)
    runs.push(await client.trigger(`job-${number}`));
  for (const { id } of runs) await client.wait(id);
  await kill(server.child);
}

export async function manySchedules({ scale }) {
  const redisUrl = await redisServer();
  console.log(`\nThe list of ${JOBS} schedules, from a server that has just started (then the median of 5)`);
  for (const [name, url] of Object.entries({ embedded: undefined, Redis: redisUrl })) {
    const yard = new Yard({ redis: url, env: { UNIONYARD_TOKEN: TOKEN } });
    await fill(yard, scale);
    const server = await yard.start('serve');
    const client = new Client({ url: server.url, token: TOKEN });
    const times = [];
    const health = await slowestHealthCheck(server.url, async () => {
      for (let round = 0; round < 6; round++) times.push(await millisOf(client.jobs));
    });
    const figures = {
      first: times[0],
      later: median(times.slice(1)),
      'slowest /healthz': health,
      'the whole command': await millisOf(() => yard.json('jobs', 'list')),
      '/metrics': await millisOf(() =>
        fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } }),
      ),
    };
    const words = Object.entries(figures).map(([what, millis]) => `${what} ${millis.toFixed(0)} ms`);
    console.log(`  ${name.padEnd(9)} ${words.join(', ')}`);
    await kill(server.child);
  }
}
