import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readBytes } from '../../infra/store/store.ts';
import { LIMITS } from '../../jobs/limits.ts';
import { Bench } from '../support/in-process.ts';

describe.each([
  ['a folder', false],
  ['S3', true],
])('%s', (_, onS3) => {
  const bench = new Bench({}, { onS3 });
  const { store } = bench.catalog;
  const at = (name) => `${bench.store}/${name}`;
  const names = async (folder, options) =>
    (await store.list(at(folder), options)).map(({ location }) => location.slice(at(folder).length + 1)).sort();

  test('lists what lies in a folder, and not in one whose name merely starts alike', async () => {
    for (const name of ['l/a', 'l/ü [1]/b', 'l/skip/c', 'l2/d']) await store.put(at(name), Buffer.from(name));
    expect([
      await names('l', { skipFolder: (name) => name === 'skip' }),
      await names('l', { depth: 1 }),
      await names('none'),
    ]).toEqual([['a', 'ü [1]/b'], ['a'], []]);
    expect([(await store.folders(at('l'))).sort(), await store.stat(at('l'))]).toEqual([['skip', 'ü [1]'], undefined]);
    expect([await store.copy(at('l/ü [1]/b'), at('l/copy')), await store.copy(at('l/none'), at('l/never'))]).toEqual([
      true,
      false,
    ]);
    await store.removeFolder(at('l'));
    expect([await names('l'), await names('l2')]).toEqual([[], ['d']]);
  });

  test('the limit on input files does not keep a larger folder from being removed', async () => {
    const limit = vi.spyOn(LIMITS, 'files', 'get').mockReturnValue(2);
    onTestFinished(() => limit.mockRestore());
    for (const name of ['a', 'b', 'c']) {
      await store.put(at(`large/${name}`), Buffer.from(name));
      await store.stage(at(`unseen/${name}`), at('large-staging'), Readable.from([Buffer.from(name)]));
    }
    await expect(names('large')).rejects.toMatchObject({ code: 'limit' });
    await store.removeFolder(at('large'));
    await store.discard(at('large-staging'));
    expect([await names('large'), await names('large-staging')]).toEqual([[], []]);
  });

  test('one of several creators wins, and knows it when it asks again', async () => {
    await store.checkExclusive(at('probe'));
    const won = await Promise.all(['a', 'b', 'c'].map((text) => store.create(at('mark'), Buffer.from(text))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await store.create(at('mark'), await store.get(at('mark')))).toBe(true);
  });

  test('a pinned file is read by range, until it changes', async () => {
    await store.put(at('pinned'), Buffer.from('0123456789'));
    const file = await store.stat(at('pinned'));
    expect((await readBytes(store, file, { start: 2, end: 5 })).toString()).toBe('234');
    await store.put(at('pinned'), Buffer.from('9876543210'));
    await expect(readBytes(store, file)).rejects.toMatchObject({ code: 'input_changed' });
  });

  test('a staged file is unseen until it is revealed, which may be repeated; a discarded one never appears', async () => {
    const bytes = randomBytes(17 * 2 ** 20);
    const kept = await store.stage(
      at('d/kept'),
      at('staging'),
      Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]),
    );
    const dropped = await store.stage(at('d/dropped'), at('staging'), Readable.from([]));
    expect([await names('d'), kept.bytes]).toEqual([[], bytes.length]);
    for (const _ of ['first', 'again']) expect(await store.reveal(at('d/kept'), at('staging'), kept.upload)).toBe(true);
    await store.discard(at('staging'));
    expect(await store.reveal(at('d/dropped'), at('staging'), dropped.upload)).toBe(false);
    expect([await names('d'), await names('staging'), (await store.get(at('d/kept'))).equals(bytes)]).toEqual([
      ['kept'],
      [],
      true,
    ]);
  });
});
