import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { kill, until } from '../support/servers.mjs';
import { hashOf } from './rig.mjs';
import { at, deliver, jobOf, linesOf, prepare, STEPS, WORKLOADS } from './workload.mjs';

/** An append of one part comes to none of these. */
const REPLACING_STEPS = ['history', 'note guards', 'guard'];

function workloadFor(step, random) {
  const names = Object.keys(WORKLOADS).filter((name) => name !== 'append' || !REPLACING_STEPS.includes(step));
  return names.at(-1 - random(names.length));
}

async function assertWhole(rig, { before, after }) {
  assert.ok([before, after].map(hashOf).includes(await rig.exportHash()), 'A reader saw neither version.');
}

/** Kills whoever makes the step's request, either before S3 gets it or before its answer arrives. */
export const killAt =
  (step, prepareWork = (rig, random) => prepare(rig, workloadFor(step, random))) =>
  async (rig, random) => {
    await rig.startAll();
    const work = await prepareWork(rig, random);
    const landed = random(2) === 1;
    let since;
    const struck = at(rig, step, async ({ child }) => {
      await kill(child);
      since = Date.now();
      return landed ? 'lost reply' : 500;
    });
    const id = await rig.submit(work.job);
    const { command } = await struck;
    const finished =
      command === 'worker' ? (await rig.client.run(id)).tasks.filter(({ status }) => status === 'succeeded') : [];
    // A reader finishes what it finds unsettled, so half of the time the run is left to do that itself.
    if (random(2)) await assertWhole(rig, work);
    if (command === 'serve') since = Date.now();
    await rig.start(command);
    const run = await rig.succeeded(id);
    for (const task of finished)
      assert.equal(
        run.tasks.find(({ id }) => id === task.id).startedAt,
        task.startedAt,
        'A finished task was done again.',
      );
    assert.equal(run.version, 2);
    await rig.verify(work.after);
    return { resumed: Date.parse(run.finishedAt) - since };
  };

const killOnDisk = (change) => async (rig, random) => {
  const preload = `--require "${fileURLToPath(new URL('die-at.cjs', import.meta.url))}"`;
  const [{ child }] = await rig.startAll({ NODE_OPTIONS: preload, DIE_AT: `${change}` });
  const work = await prepare(rig, workloadFor('', random));
  rig.yard.write({ armed: '' });
  const id = await rig.submit(work.job);
  await until('the kill', async () => child.signalCode || (await rig.client.run(id)).finishedAt);
  await kill(child);
  if (random(2)) await assertWhole(rig, work);
  const since = Date.now();
  await rig.start('serve');
  const run = await rig.succeeded(id);
  await rig.verify(work.after);
  return { resumed: Math.max(0, Date.parse(run.finishedAt) - since) };
};

async function killScheduler(rig, random) {
  const [scheduler] = await rig.startAll();
  const work = await prepare(rig, 'append');
  await rig.client.submit({ ...work.job, schedule: { cron: '* * * * * *' } });
  let { child } = scheduler;
  for (const file of [4, 5, 6]) {
    await deliver(rig, [file]);
    await sleep(random(1500));
    await kill(child);
    ({ child } = await rig.start('scheduler'));
  }
  await rig.client.pause('out');
  await rig.succeeded((await rig.client.trigger('out')).id);
  const fires = (await rig.client.runs({ limit: 1000 })).runs
    .filter(({ trigger }) => trigger === 'schedule')
    .map(({ scheduledAt }) => Date.parse(scheduledAt))
    .sort();
  assert.deepEqual(
    fires,
    fires.map((_, second) => fires[0] + second * 1000),
    'A fire time has no run, or two.',
  );
  await rig.verify([...work.after, ...linesOf(4, 5, 6)]);
}

/** The frozen worker wakes up only after a later version has been published over its run's. */
const freezeAt = (step) => async (rig) => {
  await rig.startAll();
  const work = await prepare(rig);
  const struck = at(rig, step, ({ child }) => void child.kill('SIGSTOP'));
  const id = await rig.submit(work.job);
  const [{ child }, since] = [await struck, Date.now()];
  const run = await rig.succeeded(id);
  await deliver(rig, [4]);
  await rig.remove('w/c/in/2.csv');
  await rig.succeeded(rig.submit(work.job));
  const noises = [];
  rig.intercept = (_, process) => void (process.child === child && noises.push(Date.now()));
  child.kill('SIGCONT');
  noises.push(Date.now());
  await until('the worker to fall silent', () => Date.now() - noises.at(-1) > 3000);
  await rig.verify(linesOf(0, 9, 3, 4));
  assert.equal((await rig.client.dataset('w/c/out')).version, 3);
  return { resumed: Date.parse(run.finishedAt) - since };
};

async function poison(rig) {
  await rig.startAll();
  const work = await prepare(rig);
  const restarts = [];
  rig.intercept = async ({ method, url }, { child }) => {
    if (method !== 'POST' || !/\/poison\/.*\?uploads/.test(url) || child.signalCode) return undefined;
    restarts.push(kill(child).then(() => rig.start('worker')));
    return 500;
  };
  const [bad, good] = [await rig.submit(jobOf({ dataset: 'poison', parallelism: 1 })), await rig.submit(work.job)];
  assert.equal((await rig.ended(bad, 180_000)).error?.code, 'task_crashed');
  await Promise.all(restarts);
  await rig.succeeded(good);
  await rig.verify(work.after);
}

async function drain(rig) {
  await rig.startAll();
  const work = await prepare(rig);
  let exit;
  const struck = at(rig, 'send part', ({ child }) => {
    exit = once(child, 'exit');
    child.kill('SIGTERM');
  });
  const id = await rig.submit(work.job);
  const { command } = await struck;
  assert.deepEqual(await exit, [0, null]);
  await rig.start(command);
  assert.ok(
    (await rig.succeeded(id)).tasks.every(({ attempts }) => attempts === 1),
    'A task was cut off.',
  );
  await rig.verify(work.after);
}

const steps = Object.keys(STEPS);

export const KILLS = [
  ...steps.map((step) => [`kill a worker at ${step}`, 'cluster', killAt(step)]),
  ...steps.filter((step) => step !== 'task').map((step) => [`kill serve at ${step}`, 'serve', killAt(step)]),
  ...Array.from({ length: 40 }, (_, change) => [
    `kill serve on a folder at change ${change}`,
    'folder',
    killOnDisk(change),
  ]),
  ['kill the scheduler', 'cluster', killScheduler],
  ...['send part', 'proposal', 'mark', 'version', 'guard', 'reveal', 'remove parts'].map((step) => [
    `freeze a worker at ${step}`,
    'cluster',
    freezeAt(step),
  ]),
  ['kill every worker that takes one task', 'cluster', poison],
  ['drain a worker on SIGTERM', 'cluster', drain],
  ['drain serve on SIGTERM', 'serve', drain],
];
