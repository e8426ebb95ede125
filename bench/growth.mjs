import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { FEATURES, jobFor, readingsIn } from './features.mjs';
import { fresh } from './files.mjs';
import { measure } from './measure.mjs';

const ROWS = [1.2e6, 12e6];
const BUDGET = '512MiB';

/** Each feature at ten times the rows, in the same budget. */
export async function growth(bench) {
  console.log(`\n1.2 and 12 million rows, with UNIONYARD_MEMORY=${BUDGET}`);
  const jobFile = join(bench.work, 'growth.job.json');
  for (const [name, feature] of Object.entries(FEATURES).filter(([name]) => name.includes(bench.only ?? ''))) {
    const runs = [];
    for (const rows of ROWS) {
      const folder = await readingsIn(bench, feature.from ?? 'parquet', rows);
      writeFileSync(jobFile, JSON.stringify(jobFor(feature, folder, 'out')));
      runs.push(
        await measure([process.execPath, BIN, 'run', jobFile], { ...fresh(bench.work), UNIONYARD_MEMORY: BUDGET }),
      );
    }
    const figures = runs.map(
      ({ seconds, memory }) => `${seconds.toFixed(1).padStart(5)} s ${memory.toFixed(0).padStart(5)} MB`,
    );
    console.log(`  ${name.padEnd(12)} ${figures.join('  ')}  ${(runs[1].seconds / runs[0].seconds).toFixed(1)} times`);
  }
}
