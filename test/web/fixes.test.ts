import { expect, test } from 'vitest';
import { applyFix } from '../../jobs/definition/apply-fix.ts';
import { checkDefinition } from '../../jobs/definition/job.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { explain } from '../../jobs/errors.ts';
import { readEdited } from '../../web/controls/job-text.ts';
import { labelOf, pageWordsOf } from '../../web/fixes/labels.ts';
import { offeredFixes, offerOf } from '../../web/fixes/offers.ts';
import { draftOf, withoutConnection } from '../../web/union/draft.ts';
import { withColumnNamed } from '../../web/union/mapping/columns.ts';
import { toOperation } from '../../web/union/mapping/operations.ts';
import { likelyPairs } from '../../web/union/mapping/suggestions.ts';
import { withMended } from '../../web/union/with-mended.ts';
import { Bench, TARGET } from '../support/in-process.ts';

const bench = new Bench({
  'eu.csv': 'id;Kunde;Betrag;country\n1;Lindenhof;9,90;DE\n',
  'us.csv': 'id,customer,amount,zip\n2,Harbor,5.25,02109\n',
  'latin.csv': Buffer.from('id,name\n3,caf\xe9\n', 'latin1'),
  'days.csv': 'id,day\n4,01/02/2026\n',
  'other/latin.csv': 'id,name\n5,naïve\n',
});

const troubleOf = (job) =>
  bench.plan(job).then(
    ({ diagnostics }) => diagnostics.filter(({ fix }) => fix),
    (error) => explain(error).diagnostics,
  );

/** The job after the control with this label is used, as the page would. */
function pressed(job, found, label, value?) {
  const fix = offeredFixes(found, job).find((each) => labelOf(each) === label);
  const offer = offerOf(job, found, fix);
  expect(offer.isComplete).toBe(value === undefined);
  return checkDefinition(applyFix(job, value === undefined ? fix : { ...fix, value }, offer.at));
}

test.each([
  ['Clear gone from Type', { types: { gone: 'text' } }],
  ['Clear gone from Default value', { defaults: { gone: 'US' } }],
  ['Clear gone from Rename', { rename: { gone: 'new' } }],
  ['Clear gone from Order', { orderBy: ['id', 'gone desc'] }],
  ['Clear gone from Never null', { checks: { notNull: ['gone'] } }],
  ['Clear gone from Unique columns', { checks: { unique: ['gone'] } }],
  ['Clear gone from Partition by', { target: { ...TARGET, partitionBy: ['gone'] } }],
  ['Clear gone from Left-out columns', { sources: ['eu.csv', { path: 'us.csv', exclude: ['gone'] }] }],
  ['Clear gone from Type', { sources: ['eu.csv', { path: 'us.csv', types: { gone: 'text' } }] }],
  ['Clear customer from Rename', { rename: { customer: 'zip' } }],
  ['Clear Key', { key: ['id'] }],
  ['Key', { operation: 'latest', key: ['gone'] }, ['id']],
  ['Key', { operation: 'latest' }, ['id']],
  ['Rule', { checks: { rules: { positive: 'gone > 0' } } }, 'id > 0'],
  ['Computed column', { add: { twice: 'gone * 2' } }, 'id * 2'],
  ['Filter', { sources: ['eu.csv', { path: 'us.csv', where: 'gone > 0' }] }, 'id > 0'],
  ['Source column', { sourceColumn: 'zip' }, 'origin'],
  ['Optional source', { sources: ['eu.csv', 'none.csv'] }],
  ['Date format', { sources: ['eu.csv', 'days.csv'] }, '%d/%m/%Y'],
  ['Encoding: windows-1252', { sources: ['other/latin.csv', { path: 'latin.csv', name: 'old' }] }],
])('“%s” settles %j', async (label, keys, value?) => {
  const job = bench.definition({ sources: ['eu.csv', 'us.csv'], ...keys });
  const [found] = await troubleOf(job);
  expect(pageWordsOf(found)).not.toMatch(/"\w+: |--\w/);
  expect(await troubleOf(pressed(job, found, label, value))).toEqual([]);
});

test('a fix goes to the source of its file, among sources of one name', async () => {
  const job = bench.definition({ sources: ['other/latin.csv', 'latin.csv'] });
  const [found] = await troubleOf(job);
  expect(found.source).toBe('latin');
  const { rows } = await bench.union(pressed(job, found, 'Encoding: windows-1252'));
  expect(rows.map(([, name]) => name)).toEqual(['naïve', 'café']);
});

test('a fix that is meant for one run leaves the schedule out', () => {
  const job = { name: 'a', sources: [], schedule: { cron: '0 0 * * *' }, target: { mode: 'append' } } as const;
  const mended = applyFix(job, { kind: 'set', key: 'target.mode', value: 'replace', once: true });
  expect(mended).toEqual({ name: 'a', sources: [], target: { mode: 'replace' } });
});

test.each([
  ['id,Betrag\n1,9.90', 'id,amount\n2,5.25', ['Betrag amount']],
  ['id,Order No\n1,a', 'order_no,id\nb,2', ['Order No order_no']],
  ['id,customer\n1,a', 'customers,id\nb,2', ['customer customers']],
  ['id,note,n\n1,a,1', 'id,channel,n\n2,b,2', []],
  ['id,note\n1,a', 'id,date\n2,2026-01-01', []],
  ['id,county\n1,a', 'id,country\n2,b', []],
  ['id,address\n1,a', 'id,address2\n2,b', []],
  ['id,weight\n1,1.5', 'discount,id\n0.5,2', []],
  ['id,quantity\n1,3', 'id,price\n2,0.50', []],
])('of %j and %j, the columns suggested as one are %j', async (first, second, expected) => {
  bench.write({ 'pair/1.csv': `${first}\n`, 'pair/2.csv': `${second}\n` });
  const pairs = likelyPairs(await bench.plan({ sources: ['pair/1.csv', 'pair/2.csv'] }));
  expect(pairs.map(([a, b]) => `${a.name} ${b.name}`)).toEqual(expected);
});

test('a dataset that is missing or holds other files, and a schedule that has no periods, come with their controls', async () => {
  bench.write({ 'store/w/c/orders/1.csv': 'id\n1\n' });
  const misspelt = { sources: [{ dataset: 'w/c/orders', name: 'first' }, { dataset: 'w/c/ordres' }] };
  const [near] = await troubleOf(misspelt);
  expect(pressed(misspelt, near, 'Dataset: w/c/orders').sources[1]).toEqual({ dataset: 'w/c/orders' });
  const [far] = await troubleOf({ sources: [{ dataset: 'sales/raw/returns' }] });
  expect(offeredFixes(far).map(labelOf)).toEqual(['Upload files to sales/raw/returns']);

  bench.write({ 'store/w/c/orders/notes.pdf': '%PDF' });
  const mixed = { sources: [{ dataset: 'w/c/orders' }] };
  const [foreign] = await troubleOf(mixed);
  expect((await bench.union(pressed(mixed, foreign, 'Only these files', '*.csv'))).text).toBe('id\n1\n');

  const sources = [{ dataset: 'w/c/orders', time: { last: 'period' } }];
  for (const schedule of [undefined, { onArrival: true }]) {
    const job = { name: 'j', sources, target: { ...TARGET, mode: 'append' }, schedule };
    const [fault] = await Promise.resolve(job)
      .then(validJob)
      .then(
        () => [],
        (error) => explain(error).diagnostics,
      );
    expect(pressed(job, fault, 'Cron', '0 2 * * *').schedule).toEqual({ cron: '0 2 * * *' });
  }
});

test('a merged column can be renamed again, and what the job says of it follows', async () => {
  const keys = { types: { Betrag: 'decimal(9,2)' }, defaults: { Betrag: 0 }, orderBy: ['Betrag desc'] };
  let job = bench.definition({ sources: ['us.csv', 'eu.csv'], ...keys });
  for (const [from, to] of [
    ['Betrag', 'amount'],
    ['amount', 'sum'],
    ['sum', 'total'],
  ]) {
    const plan = await bench.plan(job);
    job = withColumnNamed(
      job,
      plan,
      plan.columns.find(({ name }) => name === from),
      to,
    );
  }
  const { sources, ...said } = job;
  expect(said).toEqual({
    rename: { Betrag: 'total', amount: 'total' },
    types: { total: 'decimal(9,2)' },
    orderBy: ['total desc'],
  });
  const { columns, rows } = await bench.union(job);
  expect(rows.map((row) => row[columns.indexOf('total')])).toEqual(['9.90', '5.25']);
});

test('another operation drops the options of the last, but not the key of a merge', () => {
  const latest = { operation: 'latest', key: ['id'], latestBy: 'at' } as const;
  expect(toOperation({ ...latest, ties: 'first' }, 'distinct')).toEqual({ operation: 'distinct' });
  expect(toOperation(latest, 'diff')).toEqual({ operation: 'diff', key: ['id'] });
  expect(toOperation({ ...latest, target: { mode: 'merge' } }, 'union')).toEqual({ key: ['id'], latestBy: 'at' });
});

test('edited YAML gives each fault its line, and the draft keeps the cards of its sources', () => {
  const linesOf = (text) => readEdited(text).faults.map(({ line }) => line);
  expect(linesOf('sources:\n  - dataset: w/c/a\n    colums: [a]\nkeep: some\n')).toEqual([3, 4]);
  expect(linesOf('sources:\n  - dataset: w/c/a\n    where: a >\n')).toEqual([3]);
  const draft = withoutConnection(
    draftOf({ sources: ['a', 'b', 'c'].map((name) => ({ dataset: `w/c/${name}` })) }),
    '1',
  );
  const { definition } = readEdited('sources: [{dataset: w/c/c}, {dataset: w/c/new}, {dataset: w/c/a}]');
  expect(withMended(draft, definition).cards.map(({ id, connected }) => [id, connected])).toEqual([
    ['2', true],
    ['1', false],
    ['3', true],
    ['0', true],
  ]);
});
