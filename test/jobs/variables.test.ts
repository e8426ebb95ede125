// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are the references of job files.
import { expect, test } from 'vitest';
import { readJobFile, writeJobFile } from '../../jobs/definition/job-file.ts';
import { Yard } from '../support/yard.mjs';

const read = (text, variables) => readJobFile(text, 'job.yaml', (definition) => definition, variables);

test.each(['007', 'true', 'a: b', 'x\nretries: 9', '[1, 2]', 'a, c: d}', '" # \'', '*a', '${v}', '$&', ''])(
  'the value %j stays text, wherever it stands',
  (v) => {
    const text = 'sources:\n  - rows: [{a: ${v}, b: "<${v}>"}]\n  - rows:\n      - a: ${v} # ${unused}';
    expect(read(text, { v })).toEqual({ sources: [{ rows: [{ a: v, b: `<${v}>` }] }, { rows: [{ a: v }] }] });
  },
);

test('a key that takes no text reads a number from it', () => {
  expect(read('name: ${n}\nretries: ${n}', { n: '5' })).toEqual({ name: '5', retries: 5 });
  expect(() => read('retries: ${n}', { n: '[5]' })).toThrow('retries must be');
  expect(() => read('sources: ${n}', { n: '[{path: a}]' })).toThrow('sources must be a list');
});

test('keys and escaped references stay as they are, and a written job reads back as itself', () => {
  const definition = read('sources: [{rows: [{"${k}": $${a}, b: "$$${a} $ {"}]}]', {});
  expect(definition.sources[0].rows).toEqual([{ '${k}': '${a}', b: '$${a} $ {' }]);
  expect(read(writeJobFile(definition), {})).toEqual(definition);
  expect(read('name: a${b}', undefined)).toEqual({ name: 'a${b}' });
});

test('every variable that is not given is named with its line', () => {
  expect(() => read('name: ${constructor}\nin: ${drop}\ntimeout: ${a b}', { drops: 'x' })).toThrow(
    /line 1: The variable constructor is not given.*\n.*line 2: .*Did you mean "drops"\?\n.*line 3: .*write "\$\$\{"/,
  );
});

test('run and plan take variables from --var, and never from the environment', async () => {
  const yard = new Yard({ env: { drops: 'a=b' } }).write({
    'a=b/x.csv': 'id\n1\n',
    'job.yaml': 'sources: [{path: ${drops}/x.csv}]\ntarget: {workspace: ${env}, collection: c, dataset: d}',
  });
  expect((await yard.cli('plan', 'job.yaml', '--var', 'env=dev')).stderr).toContain('drops is not given');
  const run = await yard.json('run', 'job.yaml', '--var', 'env=dev', '--var', 'drops=a=b');
  expect(run).toMatchObject({ dataset: 'dev/c/d', rows: 1 });
});
