import { describe, expect, test } from 'vitest';
import { placeOf } from '../../infra/ledger/ledger.ts';
import { newRun } from '../../jobs/records/run-record.ts';
import { BACK_ENDS } from '../support/back-ends.ts';

const day = (number) => `2026-03-${10 + number}T00:00:00.000Z`;
const runOf = (number, more) =>
  newRun({
    id: `r${number}`,
    job: 'a',
    dataset: 'w/c/x',
    definition: { name: "it's" },
    trigger: 'submit',
    scheduledAt: day(number),
    createdAt: day(number),
    window: null,
    ...more,
  });

describe.each(BACK_ENDS)('%s', (_, open) => {
  test('a run is created once, and no concurrent change to it is lost', async () => {
    const { ledger } = await open();
    const seen = [];
    ledger.watch((run) => seen.push(run.attempt));
    expect((await Promise.all([1, 2, 3].map(() => ledger.createRun(runOf(1))))).filter(Boolean)).toHaveLength(1);
    await Promise.all(
      [1, 2, 3, 4, 5].map(() => ledger.updateRun('r1', (run) => ({ ...run, attempt: run.attempt + 1 }))),
    );
    expect([await ledger.run('r1'), await ledger.run('r2'), await ledger.updateRun('r1', () => undefined)]).toEqual([
      runOf(1, { attempt: 5 }),
      undefined,
      undefined,
    ]);
    await expect.poll(() => seen).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test('a transaction stores all that it puts or nothing, and is made again after a race', async () => {
    const { ledger } = await open();
    await ledger.createRun(runOf(1));
    const countUp = (fault) =>
      ledger.transact(async (transaction) => {
        const run = await transaction.run('r1');
        const { turn = '' } = (await transaction.get('state', 'ä😀')) ?? {};
        transaction.putRun({ ...run, attempt: run.attempt + 1 });
        transaction.put('state', 'ä😀', { turn: `${turn}x` });
        if (fault) throw fault;
      });
    await Promise.all([1, 2, 3].map(() => countUp()));
    await expect(countUp(new Error('killed'))).rejects.toThrow('killed');
    expect([(await ledger.run('r1')).attempt, await ledger.get('state', 'ä😀')]).toEqual([3, { turn: 'xxx' }]);
  });

  test('runs are filtered, paged, counted and pruned', async () => {
    const { ledger } = await open();
    const runs = [
      runOf(1),
      runOf(2, { job: 'a:b|c' }),
      runOf(3, { dataset: 'w/c/y' }),
      runOf(4),
      runOf(5, { scheduledAt: day(0) }),
    ];
    for (const run of runs) await ledger.createRun(run);
    for (const id of ['r2', 'r3', 'r4']) await ledger.updateRun(id, (run) => ({ ...run, status: 'failed' }));
    const ids = async (filter) => (await ledger.runs({ limit: 9, ...filter })).map((run) => run.id).join();
    expect(
      await Promise.all(
        [
          {},
          { job: 'a', status: 'failed' },
          { status: 'failed', dataset: 'w/c/x' },
          { since: day(2), before: day(4) },
          { limit: 2, cursor: placeOf(runs[3]) },
        ].map(ids),
      ),
    ).toEqual(['r5,r4,r3,r2,r1', 'r4,r3', 'r4,r2', 'r3,r2', 'r3,r2']);
    expect([await ledger.openRuns('a', 9), await ledger.jobsWithOpenRuns(), await ledger.countRuns()]).toMatchObject([
      ['r5', 'r1'],
      ['a'],
      { queued: 2, failed: 3, running: 0 },
    ]);

    for (const id of ['r1', 'r2'])
      for (const message of ['one', 'two']) await ledger.appendLog(id, [{ time: day(1), level: 'info', message }]);
    await ledger.pruneRuns(day(4));
    expect([
      await ids({}),
      await ids({ job: 'a:b|c' }),
      await ledger.log('r2'),
      (await ledger.log('r1')).map((entry) => entry.message),
    ]).toEqual(['r5,r4,r1', '', [], ['one', 'two']]);
  });

  test('records are changed atomically, and deleted', async () => {
    const { ledger } = await open();
    await Promise.all(
      [1, 2, 3, 4].map(() => ledger.update('worker', 'w', (worker) => ({ cores: (worker?.cores ?? 0) + 1 }))),
    );
    expect([await ledger.list('worker'), await ledger.list('job')]).toEqual([[{ cores: 4 }], []]);
    expect([await ledger.update('worker', 'w', () => null), await ledger.get('worker', 'w')]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('the queue delivers in order, holds an id once, and takes it again afterwards', async () => {
    const { queue } = await open();
    for (const id of ['1', 'wait', '1']) await queue.enqueue(id);
    expect((await queue.depth()).runs).toBe(2);
    const handled = [];
    const stop = await queue.consume(async (id) => {
      handled.push(id);
      if (id === '1') throw new Error('a handler may fail');
    }, 1);
    await expect.poll(() => handled).toEqual(['1', 'wait']);
    await queue.enqueue('1');
    await expect.poll(() => handled).toEqual(['1', 'wait', '1']);
    await stop();
  });
});
