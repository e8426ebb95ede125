import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN } from '../test/support/yard.mjs';
import { dataset, duckdb, kindOf, selectRows } from './data.mjs';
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
function contestants(work, folder, { from = 'csv', to = 'parquet', operation = 'union' } = {}) {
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
        details[name].print = await fingerprint(result);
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

export async function race(bench, title, { from, to, files, rows, operation, who, env }) {
  const all = contestants(bench.work, await dataset(bench, from, files, rows), { from, to, operation });
  const entries = Object.entries(all).filter(([name]) => who?.includes(name) ?? true);
  const details = await compete(bench, title, entries, env);
  checkAgreement(Object.entries(details).map(([name, { print }]) => [name, print]));
}

export async function again(bench) {
  const { work, repeats } = bench;
  const folder = await dataset(bench, 'csv', 12, 6e6);
  const {
    'unionyard run': { command, result },
    DuckDB: { command: peer, result: expected },
  } = contestants(work, folder);
  const added = join(folder, 'eu/added.csv');
  const results = { 'first run': [], 'after one new file': [], 'with nothing changed': [] };
  try {
    for (let round = 0; round < repeats; round++) {
      rmSync(added, { force: true });
      const env = fresh(work);
      results['first run'].push(await measure(command, env));
      await duckdb(`COPY (${selectRows('eu', 6e6, 1000)}) TO '${added}'`);
      results['after one new file'].push(await measure(command, env));
      results['with nothing changed'].push(await measure(command, env));
    }
    await measure(peer);
    if ((await fingerprint(result)) !== (await fingerprint(expected))) throw new Error('The results disagree.');
  } finally {
    rmSync(added, { force: true });
  }
  report('The CSV job again', results);
}

/** One value, far below the head of its file, shows that a column's type was guessed wrongly. */
export async function surprise(bench) {
  const [entries, groups] = [[], []];
  for (const [label, kind] of Object.entries({ clean: 'csv', 'last line': 'late-last', 'at 90%': 'late-90' })) {
    const folder = await dataset(bench, kind, 12, 6e6);
    const all = contestants(bench.work, folder);
    const group = OURS.map((name) => [`${name}, ${label}`, { ...all[name], against: [`${name}, clean`] }]);
    entries.push(...group);
    groups.push({ names: group.map(([name]) => name), expected: await fingerprint(join(folder, '*/*.csv')) });
  }
  const details = await compete(bench, 'CSV to Parquet, 6 million rows, with a late value of another type', entries);
  for (const { names, expected } of groups)
    checkAgreement([['the input', expected], ...names.map((name) => [name, details[name]?.print])]);
}

export async function tiny({ work }) {
  const files = ['a', 'b'].map((name) => join(work, `tiny-${name}.csv`));
  for (const file of files) writeFileSync(file, 'id,name,amount\n1,bolt,2.50\n2,nut,0.10\n');
  const runs = [];
  for (let round = 0; round < 9; round++)
    runs.push(await measure([process.execPath, BIN, 'union', ...files, '-o', join(work, 'out/tiny.csv')], fresh(work)));
  report('Two tiny files', { 'unionyard union -o': runs });
}

export async function sources({ work, scale, repeats }) {
  const folder = join(work, 'one-row-sources');
  mkdirSync(folder, { recursive: true });
  const paths = Array.from({ length: Math.ceil(600 * scale) }, (_, at) => join(folder, `${at}.csv`));
  for (const [at, path] of paths.entries()) writeFileSync(path, `id,name,amount\n${at},bolt,2.50\n`);
  const job = `${folder}.job.json`;
  const target = { workspace: 'w', collection: 'c', dataset: 'out' };
  writeFileSync(job, JSON.stringify({ name: 'bench', sources: paths.map((path) => ({ path })), target }));
  const runs = [];
  for (let round = 0; round < repeats; round++)
    runs.push(await measure([process.execPath, BIN, 'run', job], fresh(work)));
  report('600 sources of one row', { 'unionyard run': runs });
}
