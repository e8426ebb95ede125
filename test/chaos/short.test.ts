import { inject, test } from 'vitest';
import { SCENARIOS } from './scenarios.mjs';

// One scenario of each family. `npm run chaos` plays them all, and also times the recovery.
const SHORT = [
  'kill a worker at version (cluster)',
  'kill a worker at guard (cluster)',
  'kill serve at begin upload (serve)',
  'kill serve on a folder at change 9 (folder)',
  'cancel at mark (cluster)',
  'restart Redis at send part (cluster)',
  'S3 loses the reply to a write (cluster)',
];

test.concurrent.for(SHORT)(
  '%s leaves one whole version and nothing else',
  { timeout: 240_000 },
  async (name, { expect }) => {
    const { skipped } = await SCENARIOS.find((each) => each.name === name).run(inject('s3'), 1);
    expect(skipped).toBeUndefined();
  },
);
