import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '../rig.mjs';
import { PATIENCE_MILLIS } from './crew.mjs';
import { filesUpTo, JOBS, MODELS } from './model.mjs';
import { newestVersion, versionOf, waysOf } from './reader.mjs';

/** The ways in which the faults may end a run. Any other is a bug. */
const FAIR_ERRORS = ['cancelled', 'unavailable', 'task_crashed', 'input_changed'];

/** Newest first. */
export async function allRuns(client) {
  const runs = [];
  let page = {};
  do {
    page = await client.runs({ limit: 1000, cursor: page.next });
    runs.push(...page.runs);
  } while (page.next);
  return runs;
}

/** Does what is left to a person: retries each job and window whose last word is a failure. Nothing else is started. */
export async function retryFailures(client) {
  const unmended = new Map();
  for (const run of (await allRuns(client)).reverse()) {
    const key = `${run.job} ${run.window?.from}`;
    if (run.error) unmended.set(key, [...(unmended.get(key) ?? []), run]);
    else if (run.status !== 'skipped') unmended.delete(key);
  }
  for (const failures of unmended.values()) {
    // A retry for an older time than the dataset's would be skipped.
    failures.sort((a, b) => a.scheduledAt.localeCompare(b.scheduledAt));
    await client.retry(failures.at(-1).id);
  }
}

/** Repeats `look` until it lists nothing, for as long as its list keeps changing. What it throws is not borne with. */
async function untilNone(what, look) {
  const firstSeen = new Map();
  for (let left = await look(); left.length > 0; left = await look()) {
    const state = left.join(', ');
    if (!firstSeen.has(state)) firstSeen.set(state, Date.now());
    assert.ok(Date.now() - firstSeen.get(state) < PATIENCE_MILLIS, `${what}: ${state}`);
    await sleep(1000);
  }
}

async function behindModel(reader, lastFile) {
  const behind = [];
  for (const [name, model] of Object.entries(MODELS)) {
    for (const way of Object.keys(waysOf(name))) {
      const files = await reader.read(name, way);
      if (files && hashOf(model(files)) === hashOf(model(filesUpTo(lastFile)))) continue;
      behind.push(`${name} ${way} (files ${files?.join(' ') ?? 'unread'})`);
      break;
    }
  }
  return behind;
}

async function assertRunsAreTrue(rig, runs) {
  for (const { id, error } of runs)
    assert.ok(!error || FAIR_ERRORS.includes(error.code), `Run ${id} failed with ${error?.code}: ${error?.message}`);
  for (const { name } of JOBS) {
    const succeeded = new Set(runs.filter(({ status }) => status === 'succeeded').map(({ id }) => id));
    for (let number = (await newestVersion(rig, name)).number; number > 0; number--) {
      const { run } = await versionOf(rig, name, number);
      assert.ok(
        succeeded.delete(run),
        `Run ${run} published version ${number} of ${name}, but did so twice or has not succeeded.`,
      );
    }
  }
}

/** Once the faults are over, everything must come right. It gives the runs. */
export async function verifyEnding({ rig, crew, reader, lastFile }) {
  const { client } = crew;
  await untilNone('Still behind the model', async () => {
    // A server takes a moment to find a Redis that has come back.
    await retryFailures(client).catch(() => {});
    return behindModel(reader, lastFile);
  });
  for (const { name } of JOBS) await client.pause(name);
  await untilNone('Stuck runs', async () =>
    (await allRuns(client)).filter((run) => !run.finishedAt).map(({ id }) => id),
  );
  await rig.verifySwept(PATIENCE_MILLIS);
  assert.deepEqual(await behindModel(reader, lastFile), []);
  const runs = await allRuns(client);
  await assertRunsAreTrue(rig, runs);
  crew.assertAlive();
  return runs;
}
