import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { provide } from '../support/programs.mjs';
import { s3Variables } from '../support/servers.mjs';
import { killAt } from './kills.mjs';
import { hashOf } from './rig.mjs';
import { prepare } from './workload.mjs';

const READ_TABLE = `
import json, sys, deltalake, pyarrow
table = deltalake.DeltaTable(sys.argv[1])
rows = pyarrow.table(deltalake.QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all()).to_pylist()
print(json.dumps([table.version(), [f"{row['id']},{row['word']}" for row in rows]]))`;

/** The rows that the deltalake package finds, in a table that must have one commit for each of its two versions. */
async function tableHash(rig, dataset) {
  const env = { PATH: process.env.PATH, ...s3Variables(rig.s3), AWS_ALLOW_HTTP: 'true' };
  const args = ['-c', READ_TABLE, `${rig.yard.store}/${dataset}`];
  const { stdout } = await promisify(execFile)(provide('deltalake'), args, { env });
  const [commit, lines] = JSON.parse(stdout);
  assert.equal(commit, 1, 'A version has no commit, or two.');
  return hashOf(lines);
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
