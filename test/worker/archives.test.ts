import { readFileSync, rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../jobs/limits.ts';
import { Bench, TINY } from '../support/in-process.ts';
import { zipOf } from '../support/zip.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/archives/${name}.zip`, import.meta.url));
const csv = (...ids) => `id,v\n${ids.map((id) => `${id},x\n`).join('')}`;
const ids = async (bench) => (await bench.rows()).map(([id]) => Number(id)).sort((a, b) => a - b);
const filesIn = async (bench, path) =>
  (await bench.union({ sources: [path], fileColumn: 'file' })).rows.map((row) => row.at(-1));
/** More than is looked at first, and than one request brings. */
const LONG = `id,v\n${Array.from({ length: 60_000 }, (_, at) => `${at},${(at ** 2 * 7919).toString(36)}\n`).join('')}`;

async function parquetOf(bench, select, options) {
  await bench.parquet('made.parquet', select, options);
  return readFileSync(bench.path('made.parquet'));
}

describe('an archive stands for its members', () => {
  test.each(['zip', 'zip-stored-zip64', 'zip-streamed', '7z-deflate64', 'jar', 'python'])('by %s', async (name) => {
    const { rows } = await new Bench({ 'e.zip': fixture(name) }).union({ sources: ['e.zip'], fileColumn: 'file' });
    expect(rows).toEqual([
      ['301', 'Köln', 'e.zip/2026/köln.csv'],
      ...Array.from({ length: 300 }, (_, at) => [`${at + 1}`, 'Oslo', 'e.zip/a.csv']),
    ]);
  });

  test.each([
    ['a disk', {}],
    ['S3', { onS3: true }],
  ])('of every format, beside other files, in many parts, on %s', async (_, options) => {
    const bench = new Bench({ 'drop/loose.csv': csv(-1) }, { ...options, env: { UNIONYARD_PARTITION_SIZE: '100000' } });
    const select = 'SELECT 60000 + i AS id, md5(i::TEXT) AS v FROM range(9000) t(i)';
    const parquet = await parquetOf(bench, select, 'ROW_GROUP_SIZE 2048');
    bench.write({ 'drop/E.ZIP': zipOf({ 'a.csv': LONG, 'b.csv.gz': gzipSync(csv(-2)), 'c/d.parquet': parquet }) });
    await bench.json('datasets', 'import', 'w/c/in', 'drop');
    expect((await bench.catalog.looseFiles('w/c/in')).length).toBe(2);
    await bench.publish({ sources: [{ dataset: 'w/c/in' }] });
    expect(await ids(bench)).toEqual(Array.from({ length: 69_002 }, (_, at) => at - 2));
    expect(bench.files('scratch')).toEqual([]);
  });

  test('JSON Lines and workbooks too, and a bad row names its member', async () => {
    const bench = new Bench({ 'a.csv': csv(1) });
    await bench.json('union', 'a.csv', '-o', 'a.xlsx');
    const members = { 'a.xlsx': readFileSync(bench.path('a.xlsx')), 'b.jsonl': '{"id":2}\n', 'c.json': '[{"id":3}]' };
    bench.write({ 'e.zip': zipOf({ ...members, 'd.jsonl.gz': gzipSync('{"id":4}\n{"id"\n') }) });
    await expect(bench.publish({ sources: ['e.zip'] })).rejects.toThrow(/e.zip\/d.jsonl.gz/);
    await bench.publish({ sources: ['e.zip'], errorsInto: 'w/c/bad' });
    expect(await ids(bench)).toEqual([1, 2, 3, 4]);
    expect((await bench.rows('w/c/bad')).map((row) => row[3])).toEqual([bench.path('e.zip/d.jsonl.gz')]);
  });

  test('Parquet members are spliced, filtered and compared', async () => {
    const bench = new Bench();
    const parquet = await parquetOf(bench, 'SELECT i AS id FROM range(3) t(i)');
    bench.write({
      'e.zip': zipOf([
        ['a.parquet', parquet, { method: 0 }],
        ['b.parquet', parquet],
      ]),
    });
    await bench.publish({ sources: ['e.zip'] });
    expect(await ids(bench)).toEqual([0, 0, 1, 1, 2, 2]);
    await bench.publish({ sources: [{ path: 'e.zip', where: 'id > 0' }], operation: 'distinct' });
    expect(await ids(bench)).toEqual([1, 2]);
  });

  test('litter is passed over, and a name never leads out of the archive', async () => {
    const litter = [
      '__MACOSX/._a.csv',
      '__MACOSX/z.csv',
      '.DS_Store',
      '.git/a.csv',
      'Thumbs.db',
      '_SUCCESS',
      'd/',
      'w\\',
    ];
    const members = [...litter, '../../up.csv', '/root.csv', 'w\\in.csv', './a.csv', '_tmp/b.csv'];
    const bench = new Bench({ 'in/e.zip': zipOf(members.map((name) => [name, csv(1)])) });
    const { rows, said } = await bench.union({ sources: ['in'], fileColumn: 'file' });
    expect(rows.map((row) => row.at(-1))).toEqual(['a', 'root', 'up', 'w/in'].map((name) => `in/e.zip/${name}.csv`));
    expect(said).toMatch(/Passed over in in\/e.zip, .*_tmp\/b.csv/);
    expect(bench.files('.').filter((name) => name.endsWith('.csv'))).toEqual([]);
  });

  test('the glob that is advised for leaving a foreign file out takes every other kind', async () => {
    const files = { 'a.CSV': csv(1), 'x/b.jsonl': '{"id":2}\n', 'r.pdf': '%PDF-' };
    const bench = new Bench({
      'in/a.csv': csv(1),
      'in/b.json': '[{"id":2}]',
      'in/c.zip': zipOf({ 'c.tsv': csv(3) }),
      'in/r.pdf': '%PDF-',
      'all.zip': zipOf(files),
    });
    await expect(filesIn(bench, 'in')).rejects.toThrow('in/**/*.{csv,json,zip}');
    expect(await filesIn(bench, 'in/**/*.{csv,json,zip}')).toEqual(['in/a.csv', 'in/b.json', 'in/c.zip/c.tsv']);
    await expect(filesIn(bench, 'all.zip')).rejects.toThrow('all.zip/**/*.{CSV,jsonl}');
    expect(await filesIn(bench, 'all.zip/**/*.{CSV,jsonl}')).toEqual(['all.zip/a.CSV', 'all.zip/x/b.jsonl']);
  });

  test('a path may go on into it, and only then does a glob look inside', async () => {
    const archive = zipOf({ 'sales.csv': csv(1), 'x/s[1].csv': csv(2), 'readme.pdf': '%PDF-' });
    const bench = new Bench({
      'in/1.zip': archive,
      'in/2.zip': archive,
      'in/f.zip/sales.txt': csv(3),
      'in/a.csv': csv(4),
    });
    await expect(filesIn(bench, 'in/1.zip')).rejects.toThrow(/in\/1.zip holds readme.pdf.*in\/1.zip\/\*\*\/\*.csv/);
    expect(await filesIn(bench, 'in/1.zip/**/*.csv')).toEqual(['in/1.zip/sales.csv', 'in/1.zip/x/s[1].csv']);
    expect(await filesIn(bench, 'in/*.zip/sales.csv')).toEqual(['in/1.zip/sales.csv', 'in/2.zip/sales.csv']);
    expect(await filesIn(bench, 'in/1.zip/x')).toEqual(['in/1.zip/x/s[1].csv']);
    expect(await filesIn(bench, 'in/1.zip/x/s[1].csv')).toEqual(['in/1.zip/x/s[1].csv']);
    expect(await filesIn(bench, 'in/f.zip/*.txt')).toEqual(['in/f.zip/sales.txt']);
    expect(await filesIn(bench, 'in/**/*.csv')).toEqual(['in/a.csv']);
    await expect(filesIn(bench, 'in/1.zip/no.csv')).rejects.toThrow(/in\/1.zip\/no.csv matches no files/);
  });

  test("the archive's name and the member's give values and times", async () => {
    const archive = (id) => zipOf({ 'unit=kg/eu.csv': csv(id) });
    const bench = new Bench({
      'in/2026-03-01.zip': archive(1),
      'in/2026-03-02.zip': archive(2),
      'k/n=7.zip': archive(3),
    });
    const source = { path: 'in', fromPath: '{day}.zip/*/{region}.csv', time: { from: '2026-03-02' } };
    expect((await bench.union({ sources: [source] })).text).toBe('id,v,day,region,unit\n2,x,2026-03-02,eu,kg\n');
    expect((await bench.union({ sources: ['k'] })).text).toBe('id,v,n,unit\n3,x,7,kg\n');
  });

  test('any members give what the same files give in a folder', async () => {
    const cell = fc.string({ unit: 'grapheme', maxLength: 8 }).map((text) => `"t${text.replaceAll('"', '""')}"`);
    const member = fc.record({
      name: fc.stringMatching(/^([a-zé ]{1,3}\/){0,2}[a-z0-9[\]#%]{1,5}$/),
      rows: fc.array(fc.tuple(fc.integer(), cell), { maxLength: 20 }),
      repeats: fc.constantFrom(1, 1, 3000),
      isGzip: fc.boolean(),
      method: fc.constantFrom(0, 8),
    });
    const property = fc.asyncProperty(
      fc.uniqueArray(member, { minLength: 1, maxLength: 4, selector: ({ name }) => name }),
      async (members) => {
        const files = members.map(({ name, rows, repeats, isGzip, method }) => {
          const text = `id,v\n${rows
            .map((row) => `${row}\n`)
            .join('')
            .repeat(repeats)}`;
          return isGzip ? [`${name}.csv.gz`, gzipSync(text), { method }] : [`${name}.csv`, text, { method }];
        });
        const loose = Object.fromEntries(files.map(([name, content]) => [`e/${name}`, content]));
        const bench = new Bench({ ...loose, 'e.zip': zipOf(files) });
        const textOf = async (path) => (await bench.export({ sources: [path], fileColumn: 'file' })).bytes.toString();
        expect((await textOf('e.zip')).replaceAll('e.zip/', 'e/') === (await textOf('e'))).toBe(true);
      },
    );
    await fc.assert(property, { seed: 17, numRuns: 12 });
  });
});

describe('what cannot be read is refused by name', () => {
  const changed = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
  const stored = (name, content) => zipOf([[name, content, { method: 0 }]]);
  const huge = { size: LIMITS.expansionGrace - 1 };

  test.each([
    ['a password', () => fixture('zip-password'), /^e.zip\/a.csv is protected by a password/],
    ['AES', () => fixture('7z-aes'), /^e.zip\/a.csv is protected by a password/],
    ['a link', () => fixture('zip-link'), /^e.zip\/link.csv is a link/],
    ['another method', () => fixture('python-bzip2'), /e.zip\/2026\/köln.csv is compressed with bzip2/],
    ['a nested archive', () => zipOf({ 'in.zip': fixture('zip') }), /^e.zip\/in.zip is an archive within/],
    [
      'one name twice',
      () =>
        zipOf([
          ['a.csv', csv(1)],
          ['./a.csv', csv(2)],
        ]),
      /^e.zip\/a.csv is the name of 2 members/,
    ],
    ['a Delta table', () => zipOf({ 't/_delta_log/0.json': '{}', 't/a.parquet': 'x' }), /^e.zip holds a Delta table/],
    ['no members', () => zipOf({}), /^e.zip matches no files/],
    ['no archive', () => '<html>Sign in</html>', /^e.zip is cut off or damaged/],
    ['a cut', () => fixture('zip').subarray(0, -30), /^e.zip is cut off or damaged/],
    ['a cut after an inner archive', () => stored('in.zip', fixture('zip')).subarray(0, -30), /^e.zip is cut off/],
    [
      'a changed digit',
      () => changed(stored('a.csv', csv(1)), 40),
      /^e.zip\/a.csv is cut off or damaged \(its checksum/,
    ],
    ['a change far in', () => changed(stored('a.csv', LONG), 600_000), /^e.zip\/a.csv is cut off or damaged/],
    [
      'broken deflate',
      () => zipOf({ 'a.csv': LONG }).fill(0xff, 300_000, 301_000),
      /^e.zip\/a.csv is cut off or damaged/,
    ],
    [
      'a Parquet checksum',
      () => zipOf([['a.parquet', LONG, { crc: 1 }]]),
      /^e.zip\/a.parquet is cut off or damaged \(its/,
    ],
    ['too small a size', () => zipOf([['a.csv', LONG, { size: 9 }]]), /^e.zip\/a.csv .* larger than its archive says/],
    [
      'too large a size',
      () => zipOf([['a.csv', csv(1), { size: 99 }]]),
      /^e.zip\/a.csv .* smaller than its archive says/,
    ],
    ['a size of nothing', () => zipOf([['a.csv', csv(1), { size: 0 }]]), /^e.zip\/a.csv is damaged/],
    [
      'growth',
      () =>
        zipOf([
          ['a.csv', csv(1), huge],
          ['b.csv', csv(2), huge],
        ]),
      /^e.zip expands to more than 500 times/,
    ],
    [
      'too many members',
      () => zipOf(Array.from({ length: LIMITS.zipMembers + 1 }, (_, at) => [`${at}`, '', { method: 0 }])),
      /^e.zip has more than 50,000 members, which is the limit/,
    ],
  ])('%s', async (_, content, message) => {
    await expect(new Bench({ 'e.zip': content() }).union({ sources: ['e.zip'] })).rejects.toThrow(message);
  });
});

describe('an archive that is sent again', () => {
  const jobOf = (mode, more) => ({
    name: 'j',
    sources: ['drop'],
    target: { mode },
    ...(mode === 'merge' && { key: ['id'] }),
    ...more,
  });
  const SET_ASIDE = { errorsInto: 'w/c/bad', badFiles: 'setAside' };
  const [a, b, c] = [
    ['a.csv', csv(1, 2)],
    ['b.csv', csv(3)],
    ['c.csv', csv(4)],
  ];

  test.each([
    ['append', {}],
    ['append', { onS3: true }],
    ['merge', {}],
    ['replace', { env: TINY }],
  ])('neither doubles nor loses rows: %s %j', async (mode, options) => {
    const bench = new Bench({}, options);
    const send = async (members) => {
      await bench.catalog.store.put(`${bench.store}/w/c/drop/e.zip`, zipOf(members));
      await bench.publish(jobOf(mode, { sources: [{ dataset: 'w/c/drop' }] }));
      return ids(bench);
    };
    expect(await send([b])).toEqual([3]);
    expect(await send([a, b])).toEqual([1, 2, 3]);
    expect(await send([[...b, { method: 0 }], a])).toEqual([1, 2, 3]);
    expect(await send([a, ['b.csv', csv(3, 5)], c])).toEqual([1, 2, 3, 4, 5]);
  });

  test('under another name, or unpacked, adds only what is new, and a changed member is not taken for new', async () => {
    const bench = new Bench({ 'drop/e.zip': zipOf([a]) });
    await bench.publish(jobOf('append'));
    rmSync(bench.path('drop/e.zip'));
    await bench.write({ 'drop/e (1).zip': zipOf([a, b]) }).publish(jobOf('append'));
    rmSync(bench.path('drop/e (1).zip'));
    await bench.write({ 'drop/a.csv': a[1], 'drop/f.zip': zipOf([c]) }).publish(jobOf('append'));
    expect(await ids(bench)).toEqual([1, 2, 3, 4]);
    bench.write({ 'drop/f.zip': zipOf({ 'c.csv': csv(9) }) });
    await expect(bench.publish(jobOf('append'))).rejects.toThrow(/f.zip\/c.csv changed after being appended/);
  });

  test.each(['append', 'replace'])('or unpacked where it lies gives its rows once: %s', async (mode) => {
    const bench = new Bench({ 'drop/e.zip': zipOf([a, b, c]) });
    await bench.publish(jobOf(mode));
    bench.write({ 'drop/a.csv': a[1], 'drop/e/b.csv': b[1], 'drop/c.csv': csv(5) });
    const { notices } = await bench.publish(jobOf(mode));
    expect(notices.join()).toMatch(/as unpacked from an archive that is read: \S*a.csv and \S*b.csv/);
    expect(await ids(bench)).toEqual([1, 2, 3, 4, 5]);
  });

  test('is read once it is whole, after it or a member was set aside', async () => {
    const whole = zipOf([a, [...b, { method: 0 }], c]);
    const damaged = Buffer.from(whole);
    damaged.write('8', whole.indexOf('3,x'));
    const bench = new Bench({ 'drop/e.zip': zipOf([a]) });
    const job = jobOf('append', { ...SET_ASIDE, sources: [{ path: 'drop', fromPath: '{name}.csv' }] });
    const send = async (bytes) => {
      const { badFiles = [] } = await bench.write({ 'drop/e.zip': bytes }).publish(job);
      return [badFiles.map(({ file, code }) => `${file.split('drop/')[1]} ${code}`), await ids(bench)];
    };
    await bench.publish(job);
    expect(await send(whole.subarray(0, -9))).toEqual([['e.zip damaged_zip'], [1, 2]]);
    expect(await send(damaged)).toEqual([['e.zip/b.csv damaged_zip'], [1, 2, 4]]);
    expect(await send(whole)).toEqual([[], [1, 2, 3, 4]]);
  });

  test('cut off is not set aside if that would drop rows', async () => {
    const bench = new Bench({ 'drop/e.zip': zipOf([a]), 'drop/c.csv': c[1] });
    await bench.publish(jobOf('replace', SET_ASIDE));
    bench.write({ 'drop/e.zip': zipOf([a, b]).subarray(0, -9) });
    await expect(bench.publish(jobOf('replace', SET_ASIDE))).rejects.toThrow(
      /holds rows of \S*e.zip, which can no longer/,
    );
    expect(await ids(bench)).toEqual([1, 2, 4]);
  });
});
