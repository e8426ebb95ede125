import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const bench = new Bench({
  't.csv':
    'id,code,amount,day,at,ok,none\n1,001,9.50,2024-01-31,2024-01-31T23:30:00.000000001+01:00,true,\n2,abc,-1.25,2024-02-01,2024-02-01T08:00:00Z,false,\n3,,,,,,\n',
});
const ids = async (where) => (await bench.union({ sources: [{ path: 't.csv', where }] })).rows.map(([id]) => id).join();

test.each([
  ["amount > 0 AND code = '001'", '1'],
  ['not (amount > 0) or amount is null', '2,3'],
  ["id in (1, '3') and id not between 2 and 2", '1,3'],
  ["code like 'a%' or code ilike '%B%'", '2'],
  ["day >= '2024-02-01'", '2'],
  ["day + interval 1 day = date '2024-02-01' and month(at) = 1", '1'],
  ["at < '2024-01-31T23:00:00Z' and at > '2024-01-31 22:30:00'", '1'],
  ['ok', '1'],
  ['ok is not true', '2,3'],
  ['amount * 2 - id = 18 and id / 2 = 0.5 and round(amount, 0) = 10 and -id % 2 <> 0', '1'],
  ["case when id = 1 then 'a' else upper(left(code, 1)) end = 'A'", '2'],
  ['try_cast(code as integer) = 1 and number(code) = 1 and length(code || id) = 4', '1'],
  ['coalesce(amount, 0) = 0 and none is null and (none > 1) is null and lower(none) is null', '3'],
  ['"ID" = 9007199254740993 - 9007199254740992', '1'],
])('%s', async (where, expected) => {
  expect(await ids(where)).toBe(expected);
});

test.each([
  ['id in (select 1)', /subquery/],
  ['exists(from t)', /is not an expression/],
  ['true; drop table x', /statement/],
  ['true) or (true', /is not an expression/],
  ['id = 1 -- rest', /is not an expression/],
  ["getenv('HOME') <> ''", /no function "getenv"/],
  ["current_setting('threads') = 1", /no function/],
  ["read_text('/etc/passwd') is null", /no function/],
  ["repeat('x', 1000000000) = ''", /no function/],
  ["user = 'x'", /no column "user"/],
  ['code = 1', /compares code \(text\) with 1/],
  ['amount', /needs true or false/],
  ["day > '01/02/2024'", /is not a date/],
  ['sum(id) > 1', /only at the top/],
  [`${'('.repeat(4000)}1${')'.repeat(4000)}`, /nested too deeply/],
])('%s is refused', async (where, message) => {
  await expect(ids(where)).rejects.toThrow(message);
});

test.each([
  ["cast('007' as integer) = 7 and cast(' 1e3 ' as int) = 1000 and cast('2.0' as integer) = 2", '1,2,3'],
  ["cast('yes' as boolean) and cast('NA' as integer) is null and cast(none as date) is null", '1,2,3'],
  ["cast('2024-01-31T23:30:00+01:00' as timestamptz) = timestamptz '2024-01-31 22:30:00'", '1,2,3'],
  ["number('0x10') is null and number('1_000') is null and number('1.5') = 1.5", '1,2,3'],
  ['cast(round(amount) as integer) = 10 and cast(cast(amount as double) as decimal(4,2)) = 9.5', '1'],
  ["date(at) = date '2024-02-01' and cast(cast(day as timestamp) as date) = day", '2'],
])('a cast keeps the value in %s', async (where, expected) => {
  expect(await ids(where)).toBe(expected);
});

test.each([
  ["'1.5'", 'integer', '1.5'],
  ["'0x10'", 'integer', '0x10'],
  ["'1.005'", 'decimal(9,2)', '1.005'],
  ["'9007199254740993'", 'double', '9007199254740993'],
  ["'2024-01-31T23:30:00+01:00' || ''", 'timestamp', '2024-01-31T23:30:00+01:00'],
  ["'2024-01-31T23:30:00+01:00'", 'timestamp', '2024-01-31T22:30:00Z'],
  ["'2024-01-31 08:00:00'", 'date', '2024-01-31T08:00:00'],
  ['amount', 'integer', '9.50'],
  ['id / 2', 'integer', '0.5'],
  ['at', 'timestamp_ns', '2024-01-31T22:30:00.000000001Z'],
])('%s is not cast to %s', async (value, type, shown) => {
  await expect(ids(`cast(${value} as ${type}) is null`)).rejects.toThrow(`"${shown}" does not fit ${type}`);
  expect(await ids(`id = 1 and try_cast(${value} as ${type}) is null`)).toBe('1');
});
