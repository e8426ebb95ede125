import { describe, expect, inject, test } from 'vitest';
import { jobDetail, setPaused } from '../../scheduler/jobs.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { openOffice } from '../support/office.ts';
import { startProxy } from '../support/s3-proxy.mjs';

const drops = { name: 'drops', sources: ['in/drop'], target: { mode: 'append' }, schedule: { onArrival: true } };

async function open(backEnd, files, options) {
  const office = await openOffice(backEnd, '2026-03-10T06:00Z', files, options);
  const pass = (seconds) => office.at(office.services.now() + seconds * 1000);
  return {
    ...office,
    pass,
    /** Long enough to see a change and to find it at rest. */
    async settle() {
      await pass(30);
      await pass(10);
      await office.work();
      return (await office.runs()).map((run) => run.rows ?? run.status);
    },
  };
}

describe.each(BACK_ENDS)('%s', (_, backEnd) => {
  test('a burst of files gives one run, and nothing else gives any', async () => {
    const { services, bench, submit, pass, settle, runs } = await open(backEnd, {});
    await submit(drops);
    expect(await settle()).toEqual([]);
    for (const id of [1, 2, 3]) {
      bench.write({ [`in/drop/${id}.csv`]: `id\n${id}\n` });
      await pass(30);
    }
    expect([await runs(), await settle()]).toEqual([[], [3]]);
    expect(await runs()).toMatchObject([{ trigger: 'arrival', causedBy: { sources: ['drop'] } }]);
    bench.write({ 'in/drop/4.csv.part': 'id\n' });
    await submit({ ...drops, timeout: '1h' });
    expect(await settle()).toEqual([3]);

    await setPaused(services, 'drops', true);
    bench.write({ 'in/drop/5.csv': 'id\n5\n' });
    expect(await settle()).toEqual([3]);
    await setPaused(services, 'drops', false);
    expect(await settle()).toEqual([3, 1]);
  });

  test('a feed that never rests still gets runs', async () => {
    const { bench, submit, pass, runs } = await open(backEnd, {});
    await submit(drops);
    for (let minute = 0; minute <= 5; minute++) {
      bench.write({ [`in/drop/${minute}.csv`]: 'id\n1\n' });
      await pass(60);
    }
    expect(await runs()).toHaveLength(1);
  });

  test('a job fails once for a bad file, and takes it as soon as it is mended', async () => {
    const { submit, settle } = await open(backEnd, { 'in/drop/1.csv': 'id\nx\n' });
    await submit({ ...drops, types: { id: 'integer' } });
    expect([await settle(), await settle()]).toEqual([['failed'], ['failed']]);
    await submit(drops);
    expect(await settle()).toEqual(['failed', 1]);
  });

  test('a local run or a restore of a source counts, and a source that is missing holds the job up', async () => {
    const { services, bench, submit, settle } = await open(backEnd, { 'in/a.csv': 'id\n1\n' });
    const publish = () =>
      bench.publish({ sources: ['in/a.csv'], target: { workspace: 'w', collection: 'c', dataset: 'a' } });
    await submit({ name: 'all', sources: [{ dataset: 'w/c/a' }, 'in/a.csv'], schedule: { onArrival: true } });
    expect([await settle(), (await jobDetail(services, 'all')).heldBy]).toEqual([
      [],
      [{ job: null, reason: expect.stringContaining('No file has come in') }],
    ]);
    await publish();
    expect(await settle()).toEqual([2]);
    bench.write({ 'in/a.csv': 'id\n1\n2\n' });
    await publish();
    expect(await settle()).toEqual([2, 4]);
    await bench.json('datasets', 'restore', 'w/c/a', '1');
    expect(await settle()).toEqual([2, 4, 3]);
  });

  test("a job's own output never starts it, directly or through another job", async () => {
    const { submit, settle } = await open(backEnd, { 'store/w/c/raw/1.csv': 'id\n1\n' });
    const schedule = { onArrival: { every: '5s' } };
    await submit({ name: 'all', in: 'w/c', sources: [{ table: '*' }], schedule });
    expect([await settle(), await settle()]).toEqual([[1], [1]]);
    await submit({ name: 'p', sources: [{ dataset: 'w/d/q' }], target: { collection: 'd', dataset: 'p' }, schedule });
    await expect(
      submit({ name: 'q', sources: [{ dataset: 'w/d/p' }], target: { collection: 'd', dataset: 'q' }, schedule }),
    ).rejects.toThrow(/cycle/);
  });
});

test('on S3 a look costs what the docs say, however many schedulers there are', async () => {
  const proxy = await startProxy(inject('s3'));
  const { bench, submit, pass, settle } = await open(
    BACK_ENDS[1][1],
    { 'in/a.csv': 'id\n1\n' },
    { s3: proxy.endpoint },
  );
  await bench.catalog.store.put(`${bench.store}/w/c/raw/1.csv`, Buffer.from('id\n1\n'));
  await bench.publish({ sources: ['in/a.csv'], target: { workspace: 'w', collection: 'c', dataset: 'a' } });
  const requestsOf = async (source) => {
    await submit({ ...drops, target: { mode: 'replace' }, sources: [source] });
    await settle();
    const seen = [];
    proxy.choose = ({ method, url }) => void seen.push(url.includes('list-type') ? 'LIST' : method);
    await pass(1);
    await pass(29);
    proxy.choose = () => undefined;
    return seen.sort().join(' ');
  };
  const outside = bench.store.replace(/[^/]+$/, (name) => `${name}-drop`);
  await bench.catalog.store.put(`${outside}/1.csv`, Buffer.from('id\n1\n'));
  bench.settings.sourceRoots.push(outside);
  expect([
    await requestsOf(outside),
    await requestsOf({ dataset: 'w/c/raw' }),
    await requestsOf({ dataset: 'w/c/a' }),
  ]).toEqual(['HEAD LIST', 'GET HEAD LIST LIST', 'GET GET GET HEAD HEAD HEAD LIST']);
});
