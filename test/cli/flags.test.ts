import { expect, test } from 'vitest';
import { Yard } from '../support/yard.mjs';

const union = (text, ...flags) => new Yard().write({ 'a.csv': text }).cli('union', 'a.csv', ...flags);

test.each([
  [['--escape', 'backslash'], 'id,v\n1,"a\\"b"\n', 'id,v\n1,"a""b"\n'],
  [['--short-rows', 'pad'], 'id,v\n1,x\n2\n', 'id,v\n1,x\n2,\n'],
  [['--comment', '#'], 'id,v\n1,x\n#2,y\n', 'id,v\n1,x\n'],
  [['--footer', '1'], 'id,v\n1,x\n2,y\n', 'id,v\n1,x\n'],
  [['--header', 'true'], '1,2\n3,4\n', '1,2\n3,4\n'],
  [
    ['--date-format', '%d/%m/%Y', '--date-format', '%Y.%m.%d'],
    'id,day\n1,01/02/2026\n2,2026.03.04\n',
    'id,day\n1,2026-02-01\n2,2026-03-04\n',
  ],
])('%j reaches the reader', async (flags, text, stdout) => {
  expect(await union(text, ...flags)).toMatchObject({ code: 0, stdout });
});

test.each([
  [['--footer', '1001'], '--footer must be at most 1000.'],
  [['--header', 'x'], '--header must be true, false or a line number.'],
  [['--out-delimiter', 'ab'], '--out-delimiter must'],
  [['--types', 'id=big'], '--types id '],
  [['--time-column', ''], '--time-column must'],
  [['--where', 'id ='], '--where: '],
  [['--rule', 'r=id ='], '--rule r: '],
  [['--rule', 'id >= 0'], 'Give each --rule a name'],
  [['--max-rejected', '0.5'], '--max-rejected must be a share'],
  [['--bad-files', 'setAside'], '--bad-files needs --errors-into'],
  [['--from', '2026-02-01', '--before', '2026-01-01'], 'The time filter: '],
])('a wrong %j is named as a flag', async (flags, message) => {
  expect(await union('id\n1\n', ...flags)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`error: ${message}`),
  });
});

test('a union that fails its checks writes no row', async () => {
  const checks = ['--min-rows', '3', '--not-null', 'v', '--unique', 'id', '--rule', 'large=id >= 2'];
  expect(await union('id,v\n1,x\n1,\n', ...checks)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/minRows failed.*notNull.v failed.*rules.large failed.*unique failed/s),
  });
});

test.each(['BMI', 'MZ', 'ID3', 'GIF'])('a file whose first column is %s is CSV', async (name) => {
  const text = `${name},v\n1,x\n`;
  expect(await union(text)).toMatchObject({ code: 0, stdout: text });
});
