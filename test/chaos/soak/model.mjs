import assert from 'node:assert/strict';
import { hashOf } from '../rig.mjs';

// The feed, the jobs that read it, and the rows that each dataset must hold. Nothing here comes from the product.

export const COLUMNS = ['id', 'key', 'region', 'day', 'amount'];
const FILE_ROWS = 40;
/** A file shares a quarter of its keys with the next. */
const KEY_STEP = 30;
const REGIONS = ['eu', 'us', 'asia'];
/** The folder `recent` holds this many files, and each delivery overwrites the oldest. */
const RECENT_FILES = 4;

export const dayOf = (file) => new Date(Date.UTC(2020, 0, 1 + file)).toISOString().slice(0, 10);
export const filesUpTo = (last) => Array.from({ length: last + 1 }, (_, file) => file);

function linesOf(file) {
  return Array.from({ length: FILE_ROWS }, (_, at) => {
    const id = file * FILE_ROWS + at;
    const amount = at === 1 ? 'unknown' : id * 3;
    return [id, file * KEY_STEP + at, REGIONS[id % REGIONS.length], dayOf(file), amount].join();
  });
}

export async function deliver(rig, file) {
  const csv = `${[COLUMNS.join(), ...linesOf(file)].join('\n')}\n`;
  await rig.put(`w/c/in/${dayOf(file)}.csv`, csv);
  await rig.put(`w/c/recent/${file % RECENT_FILES}.csv`, csv);
}

const hasAmount = (line) => !line.endsWith('unknown');
const all = (files) => filesUpTo(files.at(-1)).flatMap(linesOf);
const recent = (files) => filesUpTo(files.at(-1)).slice(-RECENT_FILES).flatMap(linesOf);
const latest = (files) => [...new Map(all(files).map((line) => [line.split(',')[1], line])).values()];
/** A window whose run failed stays missing, while later ones go on. */
const windows = (files) => files.flatMap(linesOf);

/** For each dataset: the lines of the whole version that has rows of these files. */
export const MODELS = {
  replaced: recent,
  distinct: recent,
  appended: (files) => all(files).filter(hasAmount),
  rejects: (files) => all(files).filter((line) => !hasAmount(line)),
  merged: latest,
  partitioned: all,
  table: latest,
  days: windows,
  following: windows,
};

/** Throws unless the lines are one whole version of the dataset. It gives the files that they come from. */
export function assertWhole(name, lines, way) {
  const files = [...new Set(lines.map((line) => Math.floor(Number.parseInt(line, 10) / FILE_ROWS)))];
  files.sort((a, b) => a - b);
  const message = `Reading ${name} ${way} gave ${lines.length} rows of the files ${files}, which is no whole version.`;
  assert.ok(files.length > 0 && hashOf(lines) === hashOf(MODELS[name](files)), message);
  return files;
}

function jobOf(name, target, schedule, more) {
  const place = { workspace: 'w', collection: 'c', dataset: name };
  return { name, sources: [{ dataset: 'w/c/in' }], target: { ...place, ...target }, schedule, parallelism: 3, ...more };
}

const ON_ARRIVAL = { onArrival: { every: '1s' } };
const OFTEN = { cron: '*/5 * * * * *' };
const BY_KEY = { key: ['key'], latestBy: 'id' };
const TWICE = ['one', 'two'].map((name) => ({ name, dataset: 'w/c/replaced' }));

/** `days` is paused, and the feed asks for a backfill of each day that it delivers. */
export const JOBS = [
  jobOf('replaced', { mode: 'replace' }, ON_ARRIVAL, { sources: [{ dataset: 'w/c/recent' }] }),
  jobOf('distinct', { mode: 'replace' }, { after: ['replaced'] }, { sources: TWICE, operation: 'distinct' }),
  jobOf('appended', { mode: 'append' }, OFTEN, { types: { amount: 'integer' }, errorsInto: 'w/c/rejects' }),
  jobOf('merged', { mode: 'merge' }, ON_ARRIVAL, BY_KEY),
  jobOf('partitioned', { mode: 'append', partitionBy: ['region'] }, OFTEN),
  jobOf('table', { mode: 'merge', format: 'delta' }, ON_ARRIVAL, BY_KEY),
  jobOf(
    'days',
    { mode: 'append' },
    { cron: '0 0 * * *' },
    { sources: [{ dataset: 'w/c/in', time: { last: 'period' } }] },
  ),
  jobOf(
    'following',
    { mode: 'append' },
    { after: ['days'] },
    { sources: [{ dataset: 'w/c/days', time: { column: 'day', last: 'period' } }] },
  ),
];
