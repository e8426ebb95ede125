import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN } from '../test/support/yard.mjs';
import { dataset, kindOf } from './data.mjs';
import { measure, report } from './measure.mjs';
import { bytesOf, fingerprint } from './results.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const PYTHON = process.env.BENCH_PYTHON ?? 'python3';
export const OURS = ['unionyard run', 'unionyard union -o'];
const PEERS = ['DuckDB', 'Polars'];

const RUN_STATEMENT = `require('@duckdb/node-api').DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
  .then((instance) => instance.connect())
  .then((connection) => connection.run(process.argv[1]))`;

/** The command that has DuckDB run some SQL. */
export const statementCommand = (sql) => [process.execPath, '-e', RUN_STATEMENT, sql];

function hasPolars() {
  try {
    return Boolean(execFileSync(PYTHON, ['-c', 'import polars; print(1)'], { stdio: 'pipe' }));
  } catch {
    return false;
  }
}

const sourcesIn = (folder) =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));

export function jobOf(folder, format, operation = 'union', encoding = undefined) {
  return {
    name: 'bench',
    sources: sourcesIn(folder).map((path) => ({ path, ...(encoding && { csv: { encoding } }) })),
    operation,
    target: { workspace: 'w', collection: 'c', dataset: 'out', format },
  };
}

/** Each contestant gives the command to time, the files that its result is in, and whom to compare its time with. */
export function contestants(work, folder, { from = 'csv', to = 'parquet', operation = 'union' } = {}) {
  const { extension, encoding, read = '' } = kindOf(from);
  const job = `${folder}.job.json`;
  writeFileSync(job, JSON.stringify(jobOf(folder, to, operation, encoding)));
  const [input, out] = [join(folder, `*/*.${extension}`), join(work, `out/one.${to}`)];
  const options = ['--operation', operation, ...(encoding ? ['--encoding', encoding] : [])];
  return {
    'unionyard run': {
      command: [process.execPath, BIN, 'run', job],
      result: join(work, `out/w/c/out/*.${to}`),
      against: PEERS,
    },
    'unionyard union -o': {
      command: [process.execPath, BIN, 'union', ...sourcesIn(folder), ...options, '-o', out],
      result: out,
      against: PEERS,
    },
    DuckDB: { command: [process.execPath, here('peer-duckdb.cjs'), input, out, operation, read], result: out },
    ...(hasPolars() && { Polars: { command: [PYTHON, here('peer-polars.py'), input, out, operation], result: out } }),
    'cp -r': { command: ['cp', '-r', folder, join(work, 'out/copy')] },
  };
}

export function fresh(work) {
  rmSync(join(work, 'out'), { recursive: true, force: true });
  mkdirSync(join(work, 'out'));
  return { UNIONYARD_STORE: join(work, 'out'), UNIONYARD_SCRATCH: join(work, 'scratch') };
}

/** Times the contestants in turn. One that fails sits out the later rounds, and the others go on. */
export async function compete({ work, repeats, only }, title, entries, env) {
  const chosen = entries.filter(([name]) => !only || name.includes(only));
  const [results, details] = [{}, {}];
  for (let round = 0; round < repeats; round++) {
    for (const [name, { command, result, against }] of chosen) {
      results[name] ??= [];
      details[name] ??= { against };
      if (details[name].failure) continue;
      try {
        results[name].push(await measure(command, { ...fresh(work), ...env }));
        if (round > 0 || !result) continue;
        details[name].fingerprint = await fingerprint(result);
        details[name].bytes = await bytesOf(result);
      } catch (error) {
        details[name].failure = error.message;
        process.exitCode = 1;
      }
    }
  }
  report(title, results, details);
  return details;
}

/** Takes pairs of a name and its fingerprint. A contestant without a result has none. */
export function checkAgreement(prints) {
  const known = prints.filter(([, print]) => print);
  if (new Set(known.map(([, print]) => print)).size > 1)
    throw new Error(`The results disagree: ${known.map((pair) => pair.join(' ')).join('; ')}`);
}

/** Times the contestants, and fails unless their results agree. */
export async function competeAndCompare(bench, title, entries, env) {
  const details = await compete(bench, title, entries, env);
  checkAgreement(Object.keys(details).map((name) => [name, details[name].fingerprint]));
}

/** Times a job beside the one statement that a user would write instead. */
export async function besideStatement(bench, title, job, select, env) {
  const jobFile = join(bench.work, 'beside.job.json');
  writeFileSync(jobFile, JSON.stringify(job));
  const out = join(bench.work, 'out/one.parquet');
  const ours = {
    command: [process.execPath, BIN, 'run', jobFile],
    result: join(bench.work, 'out/w/c/out/*.parquet'),
    against: ['DuckDB'],
  };
  const peer = { command: statementCommand(`COPY (${select}) TO '${out}'`), result: out };
  await competeAndCompare(bench, title, Object.entries({ 'unionyard run': ours, DuckDB: peer }), env);
}

export async function race(bench, title, { from, to, files, rows, operation, who, env }) {
  const all = contestants(bench.work, await dataset(bench, from, files, rows), { from, to, operation });
  const entries = Object.entries(all).filter(([name]) => who?.includes(name) ?? true);
  await competeAndCompare(bench, title, entries, env);
}
