import assert from 'node:assert/strict';
import { kill, until } from '../support/servers.mjs';

const DAYS = [10, 11, 12];
const place = (dataset) => ({ workspace: 'w', collection: 'c', dataset, mode: 'append' });
const time = { column: 'day', last: 'period' };

async function submitChain(rig) {
  await rig.put('w/c/in/days.csv', `id,word,day\n${DAYS.map((day) => `${day},x,2020-03-${day}\n`).join('')}`);
  const first = { sources: [{ dataset: 'w/c/in', time }], schedule: { cron: '0 0 * * *' } };
  const second = { sources: [{ dataset: 'w/c/first', time }], schedule: { after: ['first'] } };
  await rig.client.submit({ name: 'first', target: place('first'), ...first });
  await rig.client.pause('first');
  await rig.client.submit({ name: 'out', target: place('out'), ...second });
}

const followers = async (rig) => (await rig.client.runs({ job: 'out' })).runs.reverse();

/** Before it starts a follower, a scheduler asks the store which windows the input has. It dies at that request. */
function killBeforeFollower(rig, id) {
  return new Promise((resolve) => {
    rig.intercept = async ({ url }, { command, child }) => {
      if (command === 'worker' || !url.includes('/first/') || !url.includes('latest.json')) return undefined;
      if ((await rig.client.run(id)).status !== 'succeeded') return undefined;
      rig.intercept = () => undefined;
      const followed = (await followers(rig)).length;
      await kill(child);
      resolve({ command, followed });
      return 500;
    };
  });
}

async function killBetween(rig) {
  await rig.startAll();
  await submitChain(rig);
  let resumed = 0;
  for (const [at, day] of DAYS.entries()) {
    const { runs } = await rig.client.backfill('first', { from: `2020-03-${day}`, before: `2020-03-${day + 1}` });
    const { command, followed } = await killBeforeFollower(rig, runs[0].id);
    assert.equal(followed, at, 'The kill came too late.');
    const since = Date.now();
    await rig.start(command);
    const follower = await until('the follower', async () => (await followers(rig))[at]);
    const run = await rig.succeeded(follower.id);
    assert.deepEqual([run.causedBy.runs, run.window], [[{ job: 'first', run: runs[0].id }], runs[0].window]);
    resumed = Math.max(resumed, Date.parse(run.finishedAt) - since);
  }
  await rig.verify(DAYS.map((day) => `${day},x`));
  assert.equal((await followers(rig)).length, DAYS.length, 'A run was followed twice.');
  return { resumed };
}

export const CHAINS = [
  ["kill the scheduler between a run's end and its follower", 'cluster', killBetween],
  ["kill serve between a run's end and its follower", 'serve', killBetween],
];
