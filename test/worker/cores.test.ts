import { expect, test } from 'vitest';
import { Cores } from '../../worker/tasks/cores.ts';

test('tasks wait for a core in their order, and one that is aborted gives up with its reason', async () => {
  const cores = new Cores(1);
  const { signal } = new AbortController();
  const stop = new AbortController();
  const order = [];
  let release = () => {};
  const first = cores.use(
    1,
    signal,
    () =>
      new Promise((resolve) => {
        release = resolve;
      }),
  );
  const aborted = cores.use(1, stop.signal, async () => order.push('aborted'));
  const waiting = ['second', 'third'].map((name) => cores.use(1, signal, async () => order.push(name)));

  stop.abort('stopped');
  await expect(aborted).rejects.toBe('stopped');
  expect(order).toEqual([]);
  release();
  await Promise.all([first, ...waiting]);
  expect(order).toEqual(['second', 'third']);
});

test('an urgent task gets the next core, before those that have waited longer', async () => {
  const cores = new Cores(1);
  const order: string[] = [];
  const start = (name: string, isUrgent = false) => {
    const { signal } = new AbortController();
    return cores.sharing(() => cores.use(1, signal, async () => order.push(name)), isUrgent ? signal : undefined);
  };
  await Promise.all([start('running'), start('waiting'), start('urgent', true)]);
  expect(order).toEqual(['running', 'urgent', 'waiting']);
});
