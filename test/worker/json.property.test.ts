import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteBuffer } from '../../worker/formats/cells/byte-buffer.ts';
import { sourceOf } from '../../worker/formats/cells/text.ts';
import { JsonRows } from '../../worker/formats/jsonl/row-reader.ts';
import { Bench, OUT } from '../support/in-process.ts';

// A number is `{ digits }` here, since a number of JavaScript would round it.
const fraction = (whole, part) => ({ digits: `${whole}.${String(part).padStart(4, '0')}` });
const SCALARS = [
  fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map((whole) => ({ digits: String(whole) })),
  fc.tuple(fc.bigInt({ min: 0n, max: 10n ** 20n }), fc.nat(9999)).map(([whole, part]) => fraction(whole, part)),
  fc.boolean(),
  fc.oneof(fc.string({ unit: 'binary', maxLength: 8 }), fc.constantFrom('', 'NA', '123', 'null', '"\\\n')),
  fc
    .date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10)),
];
const KEYS = ['a', 'größe', 'x y', 'q"', "it's", '東'];

/** An arbitrary of arbitraries: each gives values of one type. */
function columns(depth) {
  const scalar = fc.constantFrom(...SCALARS);
  const inner = () => columns(depth - 1);
  const list = () => inner().map((item) => fc.array(item, { maxLength: 3 }));
  const any = depth === 0 ? scalar : fc.oneof(scalar, list(), objects(depth - 1));
  return any.map((values) => fc.option(values, { freq: 5 }));
}

function objects(depth) {
  const fields = fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), columns(depth)), {
    minLength: 1,
    maxLength: 4,
    selector: ([key]) => key,
  });
  return fields.map((own) => fc.record(Object.fromEntries(own)));
}

const table = objects(3).chain((row) => fc.array(row, { minLength: 1, maxLength: 12 }));
const spell = (value, indent) => JSON.stringify(value, null, indent).replace(/\{\s*"digits": ?"([-\d.]+)"\s*\}/g, '$1');
const ascii = (text) =>
  text.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const FORMS = [
  (rows) => ['a.jsonl', rows.map((row) => spell(row)).join('\n')],
  (rows) => ['a.ndjson.gz', gzipSync(rows.map((row) => `${ascii(spell(row))}\r\n`).join(''))],
  (rows) => ['a.json', spell(rows, 2)],
];

test('rows come back from a dataset as the JSON that they were', async () => {
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom(...FORMS), async (rows, form) => {
      const [name, content] = form(rows);
      const bench = new Bench({ [name]: content });
      await bench.publish({ sources: [name] });
      const { bytes } = await bench.export({ sources: [{ dataset: OUT }] }, { format: 'jsonl' });
      const sameEscapes = (text) => text.replace(/"(?:[^"\\]|\\.)*"/g, (string) => JSON.stringify(JSON.parse(string)));
      expect(sameEscapes(bytes.toString())).toBe(rows.map((row) => `${spell(row)}\n`).join(''));
    }),
    { seed: 17, numRuns: 25 },
  );
});

function isObject(line) {
  try {
    return JSON.parse(line)?.constructor === Object;
  } catch {
    return false;
  }
}

test('a line is a row exactly if JSON.parse takes it for an object', async () => {
  const change = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...'{}[]",:\\-+.eE01 \tnu'));
  const line = fc.tuple(fc.json({ maxDepth: 2 }), change).map(([json, [place, removed, added]]) => {
    const text = `{"k":${json}}`;
    const at = place % text.length;
    return text.slice(0, at) + added + text.slice(at + removed);
  });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 20, maxLength: 50 }), async (lines) => {
      const source = sourceOf([Buffer.from(`${lines.join('\n')}\n`)].values());
      const rows = new JsonRows(source, 'lines', [], 'file', new ByteBuffer(0));
      await rows.next();
      const refused = rows.faults.map(({ line }) => line);
      expect(refused).toEqual(lines.flatMap((text, at) => (isObject(text) ? [] : [at])));
    }),
    { seed: 17, numRuns: 200 },
  );
});

test('no row depends on where a block ends', async () => {
  const row = '{"a":"é\\ud83d\\ude00\\n","b":[-1.5e+3,true,null]}';
  const rowsOf = async (text, framing) => {
    const rows = new JsonRows(sourceOf([Buffer.from(text)].values()), framing, [], 'file');
    const found = [];
    while (await rows.next()) for (let at = 0; at < rows.count; at++) found.push([rows.lineOf(at), rows.textOf(at)]);
    return found;
  };
  for (let left = 0; left < row.length + 8; left++) {
    const padding = ' '.repeat(256 * 1024 - left);
    const expected = [0, 1].map((line) => [line, row]);
    expect(await rowsOf(`${padding}${row}\r\n${row}`, 'lines')).toEqual(expected);
    expect(await rowsOf(`${padding}[${row},\r\n${row}]`, 'array')).toEqual(expected);
  }
});
