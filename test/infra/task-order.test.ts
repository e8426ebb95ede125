import { randomUUID } from 'node:crypto';
import { expect, inject, onTestFinished, test } from 'vitest';
import { BullQueue } from '../../infra/queue/bull-queue.ts';
import { never } from '../support/in-process.ts';

test("a small task passes a big run's, and another run's first task waits only for the one under way", async () => {
  const queue = await BullQueue.open({ url: inject('redis'), prefix: `test-${randomUUID()}` });
  const begun: string[] = [];
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const stop = await queue.tasks.consume(async ({ message }) => {
    begun.push(message.id);
    if (message.id === 'big 1') await released;
    return 'done';
  }, 1);
  onTestFinished(() => stop().then(() => queue.close()));
  const nothing = async () => {};
  const request = (run: string, lane: number, small = false) =>
    queue.tasks.request(
      { run, folder: '', key: `${lane}`, id: `${run} ${lane}`, lane, small },
      nothing,
      never,
      nothing,
    );

  const first = request('big', 1);
  await expect.poll(() => begun).toEqual(['big 1']);
  const rest = [2, 3, 4].map((lane) => request('big', lane));
  await expect.poll(() => queue.tasks.waiting()).toBe(3);
  const other = request('other', 1);
  await expect.poll(() => queue.tasks.waiting()).toBe(4);
  await request('small', 1, true);
  release();
  await Promise.all([first, ...rest, other]);
  expect(begun).toEqual(['big 1', 'small 1', 'other 1', 'big 2', 'big 3', 'big 4']);
});
