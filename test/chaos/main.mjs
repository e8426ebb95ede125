import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { startS3 } from '../support/servers.mjs';
import { cleanUp } from '../support/yard.mjs';
import { SCENARIOS } from './scenarios.mjs';

// npm run chaos -- [PATTERN] [--seed N] [--at-once N]. docs/faults.md has the figures.

const RESUME_MILLIS = 20_000;

const options = { seed: { type: 'string', default: '1' }, 'at-once': { type: 'string', default: '3' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const chosen = SCENARIOS.filter(({ name }) => new RegExp(positionals[0] ?? '').test(name));
if (chosen.length === 0)
  throw new Error(`No scenario matches. They are:\n${SCENARIOS.map(({ name }) => name).join('\n')}`);

const s3 = await startS3();
let failures = 0;

async function play({ name, run }) {
  try {
    const { resumed, refused, note, skipped } = await run(s3.endpoint, Number(values.seed));
    if (resumed > RESUME_MILLIS) throw new Error(`The run ended only ${resumed} ms after the fault.`);
    const facts = [
      resumed !== undefined && `ended ${(resumed / 1000).toFixed(1)} s later`,
      refused && `submission refused in ${refused} ms`,
      note,
      skipped,
    ];
    console.log([`${skipped ? 'not run' : 'ok'}  ${name}`, ...facts.filter(Boolean)].join('; '));
  } catch (error) {
    failures++;
    console.log(
      `FAILED  ${name}\n${[error.stack, error.cause?.message, ...(error.logs ?? [])].filter(Boolean).join('\n')}`,
    );
  }
}

// A load would slow the others' recovery, so each runs alone.
const isLoad = ({ name }) => name.startsWith('load');
await pLimit(Number(values['at-once'])).map(
  chosen.filter((each) => !isLoad(each)),
  play,
);
for (const load of chosen.filter(isLoad)) await play(load);
await cleanUp();
await s3.stop();
console.log(`${chosen.length} scenarios with seed ${values.seed}, ${failures} failed.`);
process.exit(failures > 0 ? 1 : 0);
