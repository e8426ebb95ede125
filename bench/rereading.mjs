import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { dataset, duckdb, selectRows } from './data.mjs';
import { checkAgreement, compete, contestants, fresh, OURS } from './files.mjs';
import { measure, report } from './measure.mjs';
import { fingerprint } from './results.mjs';

// What a run costs when it has seen its files before, or has to read them a second time.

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
    checkAgreement([['the input', expected], ...names.map((name) => [name, details[name]?.fingerprint])]);
}
