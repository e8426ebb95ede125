import assert from 'node:assert/strict';
import { killAt } from './kills.mjs';
import { hashOf } from './rig.mjs';
import { prepare } from './workload.mjs';

/** The rows that the deltalake package finds, in a table that must have one commit for each of its two versions. */
async function tableHash(rig, dataset) {
  const [commit, rows] = await rig.askDelta(dataset, '[table().version(), rows(query("SELECT id, word FROM t"))]');
  assert.equal(commit, 1, 'A version has no commit, or two.');
  return hashOf(rows.map((row) => row.join()));
}

function prepareTable(rig, random) {
  rig.folderHash = (dataset) => tableHash(rig, dataset);
  return prepare(rig, random(2) ? 'append' : 'replace', 'delta');
}

const STEPS = { version: 'version', reveal: 'reveal', 'the commit': /^PUT .*\/_delta_log\//, settled: 'settled' };

export const DELTAS = [
  ...Object.entries(STEPS).map(([name, step]) => [
    `delta: kill a worker at ${name}`,
    'cluster',
    killAt(step, prepareTable),
  ]),
  ['delta: kill serve at the commit', 'serve', killAt(STEPS['the commit'], prepareTable)],
];
