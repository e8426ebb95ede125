import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';
import { Yard } from '../support/yard.mjs';

const UNFIT = { 'a.csv': 'id,amount\n1,2\n2,many\n' };

test('a failed run gives its fault as data, and advises in keys', async () => {
  const { error, diagnostics } = await new Bench(UNFIT).run({ sources: ['a.csv'], types: { amount: 'integer' } });
  expect(error).toEqual({ code: 'bad_data', message: expect.stringMatching(/apart with "errorsInto"\.$/) });
  expect(diagnostics).toMatchObject([
    {
      code: 'unfit_value',
      message: error.message,
      file: expect.stringMatching(/a\.csv$/),
      line: 3,
      column: 'amount',
      value: 'many',
      fix: { kind: 'set', key: 'errorsInto' },
    },
  ]);
});

test('a plan and a run keep each fault, and files with one fault share a diagnostic', async () => {
  const bench = new Bench({
    'in/a.csv': 'a,b\n1,2\n1,2,3\n',
    'in/b.csv': 'a,b\n1,2\n3,4\n1,2,3\n',
    'in/c.parquet': 'no',
  });
  const faults = [
    { code: 'no_footer' },
    { code: 'long_row', line: 3, message: expect.stringContaining('This holds for 2 files') },
  ];
  const plan = await bench.plan({ sources: ['in'] });
  expect(plan.diagnostics).toMatchObject(faults);
  expect(plan.conflicts.map(({ code }) => code)).toEqual(['bad_data', 'bad_data']);
  expect((await bench.run({ sources: ['in'] })).diagnostics).toMatchObject(faults);
});

test('union advises flags that can be pasted, in notices and in JSON', async () => {
  const yard = new Yard().write({ 'a.csv': 'unit price\n1e5\n2.5\n' });
  const { notices, diagnostics } = await yard.json('union', 'a.csv', '-o', 'out.csv');
  expect(notices).toEqual([expect.stringMatching(/add --types 'unit price'=text\.$/)]);
  expect(diagnostics).toMatchObject([
    { code: 'read_as_exponent', message: notices[0], fix: { kind: 'type', column: 'unit price', type: 'text' } },
  ]);
});

test('a job is told the key and a command the flag, and neither the other', async () => {
  const files = { 'a.csv': Buffer.from('name\ncaf\xe9\n', 'latin1') };
  const { error } = await new Bench(files).run({ sources: ['a.csv'] });
  expect(error.message).toContain('"csv: {encoding: windows-1252}"');
  expect(error.message).not.toContain('--encoding');
  const { stderr } = await new Yard().write(files).cli('union', 'a.csv');
  expect(stderr).toContain('--encoding windows-1252');
  expect(stderr).not.toContain('csv: {');
});

test('a key that the command has no flag for is said to be for a job file', async () => {
  const yard = new Yard().write({ 'in/t.csv': 'name,n\na,1\nTotal,1\n' });
  expect((await yard.cli('union', 'in')).stderr).toContain('--where can leave it out');
  const { stderr } = await yard.cli('query', '--dialect', 'kql', 'union t', '--in', 'in');
  expect(stderr).toContain('"where" in a job file can leave it out');
});

test('a cell that looks like advice stays as it is', async () => {
  const yard = new Yard().write({ 'a.csv': 'id,amount\n1,2\n2,exclude\n' });
  const { stderr } = await yard.cli('union', 'a.csv', '--types', 'amount=integer');
  expect(stderr).toContain('"exclude" does not fit');
  expect(stderr).not.toContain('--exclude');
});
