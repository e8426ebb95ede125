import { expect, test } from 'vitest';
import { taskHandler } from '../../worker/service/cluster-dispatch.ts';
import { Bench, never } from '../support/in-process.ts';

test.each([undefined, '0.0.9'])('a task of release %s is refused before it is read', async (release) => {
  const handle = taskHandler(new Bench().catalog, { worker: 'w' }, (_, work) => work());
  const message = { run: 'r', folder: 'f', key: 'k', id: '0.0.0', lane: 1, small: false, release };
  const { error } = await handle({ message, signal: never, begin: async () => {} });
  expect(error.message).toMatch(/task 0\.0\.0 is from another release/);
});
