import { expect, test } from 'vitest';
import { z } from 'zod';
import { readJobFile, writeJobFile } from '../../jobs/definition/job-file.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { definitionSchema } from '../../jobs/definition/job-schema.ts';

const TARGET = 'target: {workspace: w, collection: c, dataset: d}\n';
const read = (text) => readJobFile(text, 'job.yaml', validJob);

test('defaults are filled in, and the name depends only on sources and target', () => {
  const job = read(`sources: [{path: /a}]\n${TARGET}`);
  expect(job).toMatchObject({
    parallelism: 30,
    cores: 10,
    timezone: 'UTC',
    target: { dataset: 'w/c/d', format: 'parquet', keepVersions: 2 },
  });
  expect(read(`sources: [{path: /a, where: x > 1}]\n${TARGET}`).name).toBe(job.name);
  expect(read(`sources: [{path: /b}]\n${TARGET}`).name).not.toBe(job.name);
});

test('no number is rounded, and no code becomes a number, also when the job is written out again', () => {
  const definition = readJobFile(
    'sources: [{rows: [{a: 9007199254740993, b: 007, c: 0x10, d: 1.5}], columns: [2024]}]',
    'j',
    (read) => read,
  );
  expect(definition.sources[0]).toEqual({
    rows: [{ a: { number: '9007199254740993' }, b: '007', c: '0x10', d: 1.5 }],
    columns: ['2024'],
  });
  expect(readJobFile(writeJobFile(definition), 'j', (again) => again)).toEqual(definition);
});

test.each([
  [
    `sources:\n  - path: /a\n    colums: [x]\n${TARGET}paralelism: 3`,
    'job.yaml line 3: Unknown key "colums" in sources[0]. Did you mean "columns"?\njob.yaml line 5: Unknown key "paralelism". Did you mean "parallelism"?',
  ],
  [`sources: [{path: /a}]\ntime: {last: 1d}\n${TARGET}`, 'Unknown key "time". It belongs to a source.'],
  [`sources: [{sources: [{path: /a, csv: {delimeter: x}}]}]\n${TARGET}`, 'Did you mean "delimiter"?'],
  [`sources: [{path: /a, dataset: a/b/c}]\n${TARGET}`, 'needs exactly one of'],
  [`sources: [{dataset: ../x/y}]\n${TARGET}`, 'must be workspace/collection/dataset'],
  [
    'sources: [{path: /a}]\ntarget: {workspace: _unionyard, collection: c, dataset: d}',
    'line 2: target.workspace must start with a letter',
  ],
  ['sources: [{path: /a}]\ntarget: {workspace: w, dataset: d}', 'line 2: target.collection is missing'],
  [`sources: [{path: /a, types: {x: "decimal(39,0)"}}]\n${TARGET}`, 'p at most 38'],
  [`sources: [{path: /a}]\n${TARGET}timezone: Mars/Olympus`, 'line 3: timezone must be a time zone'],
  [`sources: [{path: /a}]\n${TARGET}schedule: {cron: "0 2 * * *"}`, 'needs a "name"'],
  ...['', '* * * *', 'H 2 * * *', '0 0 31 2 *', '61 * * * *'].map((cron) => [
    `name: j\nsources: [{path: /a}]\n${TARGET}schedule: {cron: "${cron}"}`,
    'line 4: schedule.cron',
  ]),
  [`name: j\nsources: [{path: /a, time: {last: period}}]\n${TARGET}`, 'needs a "schedule"'],
  [
    `name: j\nsources: [{path: /a, time: {last: period}}]\n${TARGET}schedule: {cron: "0 2 * * *"}`,
    /mode: append.*mode: replace/,
  ],
  [
    'name: j\nsources: [{path: /a, time: {last: period}}, {path: /b}]\ntarget: {workspace: w, collection: c, dataset: d, mode: append}\nschedule: {cron: "0 2 * * *"}',
    'Give every source',
  ],
  ['sources: [\n  {path: /a', 'job.yaml line 2'],
  [`sources: ${'[{sources: '.repeat(40)}[{path: /a}]${'}]'.repeat(40)}`, 'more than 32 deep'],
  ['['.repeat(100_000), /job.yaml/],
  [`a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [${'*a,'.repeat(30)}]\nc: [${'*b,'.repeat(30)}]`, /alias/],
])('mistake %# is refused with its place', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('the JSON Schema for editors is that of the job', async () => {
  const schema = z.toJSONSchema(definitionSchema, { io: 'input', target: 'draft-7' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../docs/job.schema.json');
});
