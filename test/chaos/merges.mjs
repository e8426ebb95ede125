import { killAt } from './kills.mjs';
import { jobOf } from './workload.mjs';

const JOB = jobOf({ mode: 'merge', key: ['id'], latestBy: 'word' });
const FILE_ROWS = 200;

/** A file shares a quarter of its keys with each neighbour. */
const linesOf = (file, word) => Array.from({ length: FILE_ROWS }, (_, at) => `${file * 150 + at},${word}`);

/** The line with the greatest word, for each id. */
const latestOf = (files) => [
  ...new Map(
    files
      .flat()
      .sort()
      .map((line) => [line.split(',')[0], line]),
  ).values(),
];

/** Publishes a first version, and delivers rows to insert, to update and to ignore. */
async function prepare(rig) {
  const files = [linesOf(0, 'b'), linesOf(2, 'd'), linesOf(1, 'c'), linesOf(3, 'e')];
  const deliver = (at) => rig.put(`w/c/in/${at}.csv`, `id,word\n${files[at].join('\n')}\n`);
  await Promise.all([0, 1].map(deliver));
  await rig.succeeded(rig.submit(JOB));
  await Promise.all([2, 3].map(deliver));
  return { job: JOB, before: latestOf(files.slice(0, 2)), after: latestOf(files) };
}

const STEPS = {
  'a part written aside': /^PUT .*\/files\/part-/,
  'a bucket of keys': /^PUT .*-buckets/,
  'send part': 'send part',
  version: 'version',
  reveal: 'reveal',
  'remove parts': 'remove parts',
};

export const MERGES = [
  ...Object.entries(STEPS).map(([name, step]) => [`merge: kill a worker at ${name}`, 'cluster', killAt(step, prepare)]),
  ['merge: kill serve at send part', 'serve', killAt('send part', prepare)],
];
