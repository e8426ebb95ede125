import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Catalog } from '../dist/infra/catalog/catalog.js';
import { readSettings } from '../dist/infra/settings.js';
import { openStore } from '../dist/infra/store/open-store.js';
import { total, watchStore } from '../test/support/traffic.mjs';
import { BIN, Yard } from '../test/support/yard.mjs';
import { measure } from './measure.mjs';

// What a run costs once its dataset has a long past.

const OUT = 'w/c/out';
const TARGET = { workspace: 'w', collection: 'c', dataset: 'out', mode: 'append' };
const DAY = 86_400_000;

const upTo = (length) => Array.from({ length }, (_, at) => at);
const scaled = (amount, scale) => Math.max(2, Math.round(amount * scale));
const catalogOf = (yard) => new Catalog(openStore(readSettings(yard.env)), yard.store);

async function timedRun(yard, ...flags) {
  const { seconds } = await measure([process.execPath, BIN, 'run', yard.path('job.json'), ...flags], yard.env);
  return `${seconds.toFixed(2)} s`;
}

/** What it takes to read the current version, which must be this one. */
async function lookUp(yard, number) {
  const catalog = catalogOf(yard);
  const watched = watchStore(catalog.store);
  const found = (await catalog.current(OUT)).number;
  if (found !== number) throw new Error(`Version ${found} was found in place of ${number}.`);
  const calls = watched();
  return `${calls.length} requests and ${total(calls, 'names')} names listed`;
}

function appendingYard(files) {
  const yard = new Yard().write({ 'job.json': { name: 'feed', sources: [{ path: 'in' }], target: TARGET } });
  for (const n of upTo(files)) deliver(yard, n);
  return yard;
}

const deliver = (yard, n) => yard.write({ [`in/${String(n).padStart(6, '0')}.csv`]: `id\n${n}\n` });

export async function manyVersions({ scale }) {
  console.log('\nA dataset to which release 0.1.0 has given many versions');
  for (const amount of [10, scaled(100_001, scale)]) {
    const yard = appendingYard(1);
    await timedRun(yard);
    const { layout } = catalogOf(yard);
    const whole = { ...JSON.parse(readFileSync(layout.version(OUT, 1), 'utf8')), format: 1, incoming: [] };
    const { run, plan, job, createdAt, rows, outcome } = whole;
    for (let number = 1; number <= amount; number++) {
      const file = number === amount ? whole : { format: 1, run, plan, job, createdAt, rows, outcome };
      writeFileSync(layout.version(OUT, number), JSON.stringify({ ...file, number }));
      writeFileSync(layout.settled(OUT, number), '');
    }
    rmSync(layout.latest(OUT));
    const first = await lookUp(yard, amount);
    deliver(yard, 1);
    const time = await timedRun(yard);
    console.log(`  ${amount} versions: first look ${first}; a run ${time}; then ${await lookUp(yard, amount + 1)}`);
  }
}

export async function manyFiles({ scale }) {
  const appends = 20;
  console.log(`\nThe records that each of ${appends} appends of one file writes`);
  for (const amount of [2000, 20_000].map((files) => scaled(files, scale))) {
    const yard = appendingYard(amount);
    await timedRun(yard);
    const { layout } = catalogOf(yard);
    const sizes = [];
    for (const round of upTo(appends)) {
      deliver(yard, amount + round);
      await timedRun(yard);
      const file = layout.version(OUT, round + 2);
      const { manifests = [] } = JSON.parse(readFileSync(file, 'utf8'));
      const own = manifests
        .filter((name) => name.startsWith(`${round + 2}-`))
        .map((name) => layout.manifest(OUT, name));
      sizes.push(
        total(
          [file, ...own].map((path) => statSync(path)),
          'size',
        ),
      );
    }
    const version = await catalogOf(yard).current(OUT);
    if (version.rows !== amount + appends) throw new Error(`The dataset has ${version.rows} rows.`);
    console.log(
      `  after ${amount} files: ${Math.min(...sizes)} to ${Math.max(...sizes)} bytes, of ${JSON.stringify(version).length} in all; reading it takes ${await lookUp(yard, appends + 1)}`,
    );
  }
}

export async function oldWindows({ scale }) {
  const rows = scaled(50_000, scale);
  const startOf = (day) => new Date(Date.UTC(2025, 0, 1) + day * DAY).toISOString();
  const sources = [{ path: 'in', time: { column: 'at', last: 'period' } }];
  const job = { name: 'daily', sources, schedule: { cron: '0 0 * * *' }, target: TARGET };
  console.log(`\nThe next run of a daily window job, on CSV files of ${rows} rows a day`);
  for (const days of [20, 200]) {
    const yard = new Yard().write({ 'job.json': job });
    const deliverDay = (day) => {
      const lines = upTo(rows).map((id) => `${id},${startOf(day).slice(0, 10)} 12:00:00,item ${id}\n`);
      yard.write({ [`in/${day}.csv`]: `id,at,name\n${lines.join('')}` });
    };
    for (const day of upTo(days)) deliverDay(day);
    await timedRun(yard, '--at', startOf(days));
    deliverDay(days);
    const start = performance.now();
    const outcome = await yard.json('run', 'job.json', '--at', startOf(days + 1));
    const seconds = (performance.now() - start) / 1000;
    const [{ read }] = outcome.sources;
    if (outcome.rows !== rows || read !== rows * (days + 1))
      throw new Error(`${outcome.rows} of ${read} rows were taken.`);
    console.log(
      `  after ${days} days: ${seconds.toFixed(2)} s, and its tasks went through ${total(outcome.tasks, 'rows')} rows`,
    );
  }
}
