import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ARROW, arrowFields } from '../../worker/formats/parquet/arrow-schema.ts';
import { Bench, readParquet, sorted, sql, TINY } from '../support/in-process.ts';
import { ROOT } from '../support/yard.mjs';

const FOLDER = join(ROOT, 'test/cases');
const KINDS = {
  integer: /INT$|INTEGER/,
  number: /DECIMAL|DOUBLE/,
  decimal: /DECIMAL/,
  text: /VARCHAR/,
  struct: /STRUCT/,
  boolean: /BOOLEAN/,
  date: /DATE/,
  timestamp: /^TIMESTAMP(_MS|_NS)?$/,
  timestamptz: /^TIMESTAMP( WITH TIME ZONE|TZ_NS)$/,
};

/** A cell as the cases spell it: no trailing zeros, a space in a timestamp, and a geometry in hex. */
function plain(cell) {
  if (/^-?\d+\.\d+$/.test(cell)) return cell.replace(/\.?0+$/, '');
  if (/^\\x0[01]\\x0/.test(cell))
    return cell.replace(/\\x(..)|./g, (char, hex) => hex?.toLowerCase() ?? Buffer.from(char).toString('hex'));
  return cell?.replace(/^(\d{4}-\d\d-\d\d)T(?=\d\d:)/, '$1 ') ?? null;
}
const trimmed = (rows) => sorted(rows.map((row) => row.map(plain)));
const holds = (text, words) => words?.every((word) => text.includes(word));

function footerText({ schema, key_value_metadata: pairs = [] }) {
  const arrow = pairs.filter(({ key }) => key === 'ARROW:schema').flatMap(({ value }) => arrowFields(value));
  return JSON.stringify([
    schema,
    pairs,
    arrow.map(({ type }) => Object.keys(ARROW).find((name) => ARROW[name] === type)),
  ]);
}

describe.each(readdirSync(FOLDER).filter((name) => !name.includes('.')))('%s', (name) => {
  const expected = JSON.parse(readFileSync(join(FOLDER, name, 'case.json'), 'utf8'));
  const job = { sources: expected.inputs.map((input) => join(FOLDER, name, input)), operation: expected.operation };

  test.each([
    ['one task', {}],
    ['many tasks', TINY],
  ])('in %s', async (_, env) => {
    const bench = new Bench({}, { env });
    if (expected.refuse) {
      for (const format of ['csv', 'parquet']) {
        const error = await bench.export({ ...job, target: { format } }).catch((thrown) => thrown);
        for (const word of expected.refuse) expect(error.message).toContain(word);
      }
      const { exclude } = expected;
      if (!exclude) return;
      const rest = await bench.union({ sources: job.sources.map((path) => ({ path, exclude })) });
      expect([rest.columns, trimmed(rest.rows)]).toEqual([expected.columns, trimmed(expected.rows)]);
      return;
    }
    const result = await bench.union(job).catch((thrown) => thrown);
    if (result instanceof Error) {
      if (holds(result.message, expected.orRefuse)) return;
      throw result;
    }
    const { columns, rows, said } = result;
    if (holds(said, expected.orTells)) return;
    for (const word of expected.tells ?? []) expect(said).toContain(word);
    expect(columns).toEqual(expected.columns);
    expect(trimmed(rows.map((row) => row.map((cell) => (columns.length === 1 && cell === '' ? null : cell))))).toEqual(
      trimmed(expected.rows),
    );

    const parquet = await bench.export({ ...job, target: { format: 'parquet' } });
    const read = await readParquet(parquet.bytes);
    expect([read.columns, read.rows.length]).toEqual([expected.columns, expected.rows.length]);
    const types = await sql(`DESCRIBE FROM read_parquet('${parquet.file}')`);
    for (const [column, kind] of Object.entries(expected.types ?? {})) {
      expect(KINDS).toHaveProperty(kind);
      expect(types[columns.indexOf(column)][1]).toMatch(KINDS[kind]);
    }
    for (const word of expected.footer ?? []) expect(footerText(read.metadata)).toContain(word);
    if (expected.inputs.every((input) => input.endsWith('.parquet')))
      expect(sorted((await bench.union({ sources: [{ path: parquet.file, stableFor: '0s' }] })).rows)).toEqual(
        sorted(rows),
      );
  });
});
