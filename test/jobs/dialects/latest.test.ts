import { expect, test } from 'vitest';
import { tablesFor } from '../../support/tables.ts';

const TABLES = {
  'in/orders.csv': 'note,id,t\na,1,5\nb,1,9\nc,1,2\nd,,1\ne,,3\nf,2,\n',
  'in/events.csv': '_time,host,n\n1,a,1\n3,a,2\n3,a,3\n2,b,4\n',
};

function queriesIn(dialect) {
  const { bench, result } = tablesFor(dialect);
  bench.write(TABLES);
  return result;
}

test('arg_max gives the key first, and keeps a group for null', async () => {
  const result = queriesIn('kql');
  expect(await result('orders | summarize arg_max(t, *) by id')).toBe('id,t,note|1,9,b|,3,e|2,,f');
  expect(await result('events | summarize arg_max(n, _time) by host | where n > 3')).toBe('host,n,_time|b,4,2');
  expect(await result('union withsource=s T1, T2 | summarize arg_max(x, *) by s')).toBe('s,x,y,z|T1,1,a,|T2,2,,b');
});

test('dedup keeps the first event in search order, and none that lacks a field', async () => {
  const result = queriesIn('spl');
  expect(await result('from orders | dedup id')).toBe('note,id,t|a,1,5|f,2,');
  expect(await result('from orders | dedup 1 keepempty=false id sortby -t')).toBe('note,id,t|b,1,9|f,2,');
  expect(await result('from events | dedup host')).toBe('_time,host,n|3,a,2|2,b,4');
  expect(await result('from events | dedup host, _time | fields n')).toBe('n|2|4|1');
  expect(await result('union events, events | fields host, n | dedup host')).toBe('host,n|a,2|b,4');
});

test.each([
  ['kql', 'orders | summarize arg_min(t, *) by id', 'arg_min is not supported'],
  ['kql', 'orders | summarize arg_max(t, *)', 'arg_max is supported only by itself'],
  ['kql', 'orders | summarize arg_max(t, *), count() by id', 'arg_max is supported only by itself'],
  ['spl', 'from orders | dedup 3 id', 'dedup 3 is not supported'],
  ['spl', 'from orders | dedup keepempty=true id', 'keepempty=true is not supported'],
  ['spl', 'from orders | dedup id consecutive=true', 'consecutive=true is not supported'],
  ['spl', 'from orders | dedup id sortby +t', 'sortby is supported only'],
  ['spl', 'from orders | dedup id sortby -t, -note', 'sortby is supported only'],
])('%s refuses %s', async (dialect, query, message) => {
  await expect(queriesIn(dialect)(query)).rejects.toThrow(message);
});
