import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startS3 } from '../../support/servers.mjs';
import { cleanUp } from '../../support/yard.mjs';
import { Rig } from '../rig.mjs';
import { allRuns } from './ending.mjs';
import { Soak } from './soak.mjs';

// npm run soak -- [--seed N] [--faults N] [--on cluster|serve|folder]. docs/faults.md has the figures.

const USAGE = 'Usage: npm run soak -- [--seed N] [--faults N] [--on cluster|serve|folder]';
const PROGRESS_MILLIS = 60_000;

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '200' },
    on: { type: 'string', default: 'cluster' },
  },
});
const [seed, faults] = [Number(values.seed), Number(values.faults)];
if (![seed, faults].every(Number.isInteger) || !['cluster', 'serve', 'folder'].includes(values.on))
  throw new Error(USAGE);

function tally(words) {
  const counts = [...new Set(words)].sort().map((word) => `${word}: ${words.filter((each) => each === word).length}`);
  return counts.join('; ');
}

function report({ strikes, reader, lastFile }, runs) {
  const isAtWork = (at) => runs.some((run) => Date.parse(run.startedAt) <= at && at <= Date.parse(run.finishedAt));
  const atWork = strikes.filter(({ at }) => isAtWork(at)).length;
  const overlapping = strikes.filter(({ overlaps }) => overlaps).length;
  console.log(`Faults: ${tally(strikes.map(({ name }) => name))}`);
  console.log(`Runs: ${tally(runs.map(({ status, error }) => error?.code ?? status))}`);
  console.log(
    `ok  seed ${seed} (${values.on}): ${strikes.length} faults struck, ${atWork} while a run was at work and ${overlapping} during another; ` +
      `${lastFile + 1} files, ${runs.length} runs, ${reader.wholeReads} whole reads.`,
  );
}

/** A seed does not repeat the timing, so a failure has to be understood from its own traces. */
async function saveTraces({ rig, crew, strikes, requests }) {
  const folder = mkdtempSync(join(tmpdir(), 'soak-'));
  const save = (name, lines) => writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  const faultLines = strikes.map(({ at, name, what }) => `${new Date(at).toISOString()} FAULT ${name} ${what}`);
  save('requests.log', [...requests, ...faultLines].sort());
  for (const { command, child, output } of rig.processes) save(`${command}-${child.pid}.log`, [output.stderr]);
  const runs = await allRuns(crew?.client).catch(() => []);
  save(
    'runs.jsonl',
    runs.map((run) => JSON.stringify(run)),
  );
  return folder;
}

const s3 = await startS3();
const soak = new Soak(await Rig.open(s3.endpoint, values.on), { seed, faults });
setInterval(() => console.log(`${soak.strikes.length} faults and ${soak.lastFile + 1} files so far.`), PROGRESS_MILLIS);
let exitCode = 0;
try {
  report(soak, await soak.play());
} catch (error) {
  exitCode = 1;
  console.log(`FAILED  seed ${seed} (${values.on}), after ${soak.strikes.length} faults`, error);
  console.log(`The faults, requests, runs and logs are in ${await saveTraces(soak)}`);
}
await soak.rig.close();
await cleanUp();
await s3.stop();
process.exit(exitCode);
