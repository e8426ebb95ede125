import { setTimeout as sleep } from 'node:timers/promises';
import { holdBack } from '../../support/s3-proxy.mjs';
import { STEPS } from '../workload.mjs';

// A fault calls `struck` at the moment at which it takes effect, and returns when it is over. One that finds nothing to
// strike returns without that call, and is not counted.

const WRITES = [...Object.values(STEPS), /^PUT .*\/_delta_log\//, /^PUT .*\/files\//, /^DELETE /, /^P/];
const READS = [/^GET .*\.csv/, /^GET .*\.parquet/, /^GET .*\.json/, /^GET .*list-type/, /^HEAD /];
/** An upload that is begun late is known to nobody. It stays empty and unseen, and is left to the bucket's lifecycle rule. */
const LATE_WRITES = WRITES.map((write) => new RegExp(`^(?!POST .*\\?uploads)${write.source}`));
const REQUESTS = [...WRITES, ...READS];
/** The queue gives a silent worker's work to another after 8 s. Some pauses are shorter than that, and some longer. */
const LONGEST_PAUSE_MILLIS = 14_000;
/** The SDK makes five attempts, so the longer series of errors reach the run. */
const MOST_ERRORS = 8;
const TRAP_MILLIS = 8000;

export const pick = (random, list) => list[random(list.length)];

/** Waits for a request that fits, and holds it until `answer` is called with the proxy's fault for it. */
function trap({ traps }, fits) {
  return new Promise((resolve) => {
    const set = (asked, process) => {
      if (!fits(`${asked.method} ${asked.url}`, process)) return undefined;
      traps.delete(set);
      return new Promise((answer) => resolve({ asked, process, answer }));
    };
    traps.add(set);
    setTimeout(() => {
      traps.delete(set);
      resolve(undefined);
    }, TRAP_MILLIS);
  });
}

const atRequest = (patterns, strike) => async (soak, random, struck) => {
  const pattern = pick(random, patterns);
  const caught = await trap(soak, (line) => pattern.test(line));
  if (!caught) return;
  struck(`${caught.asked.method} ${caught.asked.url}`);
  await strike(caught, soak, random);
};

const answering = (fault) => (caught) => caught.answer(fault);

const refusing = (status) => async (first, soak, random) => {
  const isRepeat = (line) => line === `${first.asked.method} ${first.asked.url}`;
  let caught = first;
  for (let left = random(MOST_ERRORS); caught && left > 0; left--) {
    const next = trap(soak, isRepeat);
    caught.answer(status);
    caught = await next;
  }
  caught?.answer(status);
};

async function delay({ answer }, _, random) {
  await sleep(random(LONGEST_PAUSE_MILLIS / 2));
  answer(undefined);
}

/** The connection breaks, and the write reaches S3 only after its sender has repeated it and gone on. */
async function landLate({ asked, answer }, { rig }, random) {
  const land = await holdBack(asked, rig.s3).catch(() => undefined);
  answer('broken connection');
  await sleep(random(LONGEST_PAUSE_MILLIS / 2));
  await land?.();
}

async function s3Away({ traps }, random, struck) {
  let isFirst = true;
  const refuse = () => {
    if (isFirst) struck();
    isFirst = false;
    return 503;
  };
  traps.add(refuse);
  await sleep(random(3000));
  traps.delete(refuse);
}

const killing = (crew, post, random) => crew.restart(post, 'SIGKILL', random(2000));
const stopping = (crew, post) => crew.restart(post, 'SIGTERM', 0);
const freezing = (crew, post, random) => crew.freeze(post, random(LONGEST_PAUSE_MILLIS));

/** Strikes whoever makes a write, either before S3 gets it or before its answer arrives. */
const atWrite = (strike) => async (soak, random, struck) => {
  const { crew } = soak;
  const pattern = pick(random, WRITES);
  const caught = await trap(soak, (line, process) => pattern.test(line) && crew.postOf(process)?.isStruck === false);
  const post = caught && crew.postOf(caught.process);
  if (!post || post.isStruck) return caught?.answer(undefined);
  struck(`${post.command} at ${caught.asked.method} ${caught.asked.url}`);
  const over = strike(crew, post, random);
  caught.answer(pick(random, [undefined, 500]));
  await over;
};

const atAnyTime = (strike) => async (soak, random, struck) => {
  const post = pick(random, soak.crew.posts);
  await sleep(random(3000));
  if (post.isStruck) return;
  struck(post.command);
  await strike(soak.crew, post, random);
};

async function restartRedis(soak, random, struck) {
  if (soak.isRedisAway) return;
  soak.isRedisAway = true;
  struck();
  await soak.rig.redis.crash();
  await sleep(random(3000));
  await soak.rig.redis.start();
  soak.isRedisAway = false;
}

async function someRun({ crew }, random, status) {
  const { runs } = await crew.client.runs({ status, limit: 5 }).catch(() => ({ runs: [] }));
  return pick(random, runs);
}

async function cancel(soak, random, struck) {
  await sleep(random(3000));
  const run = await someRun(soak, random, 'running');
  const ended = run && (await soak.crew.client.cancel(run.id).catch(() => undefined));
  if (ended?.status === 'cancelled') struck(run.id, Date.parse(ended.finishedAt));
}

async function retry(soak, random, struck) {
  const run = await someRun(soak, random, pick(random, ['cancelled', 'failed', 'succeeded']));
  if (run && (await soak.crew.client.retry(run.id).catch(() => undefined))) struck(run.id);
}

/** Name, weight, what it needs, and how it is played. */
export const FAULTS = [
  ['S3 answers 500', 8, 's3', atRequest(REQUESTS, refusing(500))],
  ['S3 answers 503', 8, 's3', atRequest(REQUESTS, refusing(503))],
  ['S3 loses a reply', 18, 's3', atRequest(WRITES, answering('lost reply'))],
  ['S3 cuts a body short', 6, 's3', atRequest(READS, answering('cut body'))],
  ['S3 stalls', 3, 's3', atRequest(REQUESTS, answering('stall'))],
  ['S3 is slow', 8, 's3', atRequest(REQUESTS, delay)],
  ['a write lands late', 8, 's3', atRequest(LATE_WRITES, landLate)],
  ['S3 is away', 2, 's3', s3Away],
  ['kill at a write', 7, 's3', atWrite(killing)],
  ['freeze at a write', 7, 's3', atWrite(freezing)],
  ['kill', 4, 'nothing', atAnyTime(killing)],
  ['freeze', 3, 'nothing', atAnyTime(freezing)],
  ['SIGTERM', 2, 'nothing', atAnyTime(stopping)],
  ['restart Redis', 2, 'redis', restartRedis],
  ['cancel', 7, 'nothing', cancel],
  ['retry', 5, 'nothing', retry],
].map(([name, weight, needs, play]) => ({ name, weight, needs, play }));
