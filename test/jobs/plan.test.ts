import { expect, test } from 'vitest';
import { profileOf } from '../../jobs/cells/profiler.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import { buildPlan } from '../../jobs/plan/build/build.ts';
import { Findings } from '../../jobs/plan/findings.ts';
import { readsOf, sourceFeeds } from '../../jobs/plan/flow.ts';
import { mapColumns } from '../../jobs/plan/map-columns.ts';
import { printPlan } from '../../jobs/plan/print.ts';
import { prune } from '../../jobs/plan/prune/prune.ts';
import { typePlan } from '../../jobs/plan/typing/type-plan.ts';
import { typeName } from '../../jobs/types/column-type.ts';

const file = (label, columns) => ({
  files: [
    {
      label,
      delimiter: ',',
      columns: Object.entries(columns).map(([name, cells]) => ({ kind: 'cells', name, profile: profileOf(cells) })),
    },
  ],
});

function requestOf(definition, ...inputs) {
  const moment = { scheduledAt: '2026-03-14T00:00:00Z', window: null };
  return { union: toUnion(definition), output: { format: 'parquet' }, moment, inputs };
}

const orders = (more = {}) =>
  requestOf(
    {
      sources: [
        { path: 'eu.csv', rename: { betrag: 'amount' }, exclude: ['note'] },
        { path: 'us.csv', where: 'amount > 0' },
      ],
      orderBy: ['id'],
      ...more,
    },
    file('eu.csv', { id: ['1'], betrag: ['9.50'], note: ['x'] }),
    file('us.csv', { id: ['2'], amount: ['7'] }),
  );

function nodesOf(node) {
  const inputs = node.members?.map((member) => member.node) ?? node.inputs ?? (node.input ? [node.input] : []);
  return [node, ...inputs.flatMap(nodesOf)];
}

test('every pass gives frozen nodes, and leaves the job and the inspected files as they were', () => {
  const request = orders({ operation: 'distinct', types: { id: 'integer' } });
  const before = structuredClone(request);
  const findings = new Findings();
  const { root } = buildPlan(request, findings);
  const typed = typePlan(root, request, findings);
  const nodes = [root, typed, prune(typed, request.output, findings)].flatMap(nodesOf);

  expect(new Set(nodes.map((node) => node.kind))).toEqual(
    new Set(['sort', 'compare', 'project', 'union', 'filter', 'scan', 'operation']),
  );
  const lists = nodes.flatMap((node) => Object.values(node).filter(Array.isArray));
  expect([...nodes, ...lists, ...lists.flat()].filter((part) => !Object.isFrozen(part))).toEqual([]);
  expect(structuredClone(typed)).toEqual(typed);
  expect(request).toEqual(before);
});

test('a scan reads only the columns that are used, each straight into the type of the result', () => {
  const reads = sourceFeeds(mapColumns(orders()).feeds).map((feed) => ({
    all: readsOf(feed).map((read) => `${read.name} ${typeName(read.as)}`),
    values: feed.values.map((value) => value.kind),
  }));
  expect(reads).toEqual([
    { all: ['id integer', 'betrag decimal(18,2)'], values: ['read', 'read'] },
    { all: ['amount integer', 'id integer', 'amount decimal(18,2)'], values: ['read', 'read'] },
  ]);
});

test('a declared type changes the reading in the slots, and not the one in the plan', () => {
  const request = requestOf(
    { sources: [{ path: 'a.csv' }], types: { price: 'decimal(9,2)' } },
    file('a.csv', { price: ['$1.50'] }),
  );
  const { tree, sources } = mapColumns(request);
  expect(sources[0].slots[0][0].reading.currency).toBe('$');
  expect(nodesOf(tree).at(-1).columns[0].observations[0].reading).not.toHaveProperty('currency');
});

test('a plan prints as indented lines, the result first', () => {
  expect(printPlan(mapColumns(orders()).tree)).toEqual([
    'Sort: id',
    '  Union: id integer, amount decimal(18,2)',
    '    Project: id integer, amount decimal(18,2) from betrag',
    '      Scan eu (1 file): id integer, betrag decimal(18,2), note text',
    '    Filter: amount > 0',
    '      Scan us (1 file): id integer, amount integer',
  ]);
});

test('a printed node stays one line, whatever its names and expressions hold', () => {
  const summarize = { by: ['a\nb'], values: { total: 'sum(\n  n)' } };
  const request = requestOf({ sources: [{ path: 'a.csv', summarize }] }, file('a.csv', { 'a\nb': ['x'], n: ['1'] }));
  expect(printPlan(mapColumns(request).tree)).toEqual([
    'Union: "a b" text, total integer',
    '  Project as a: "a b" text, total integer',
    '    Aggregate by "a b": total = sum( n)',
    '      Scan a (1 file): "a b" text, n integer',
  ]);
});
