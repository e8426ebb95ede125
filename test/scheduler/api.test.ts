import { mkdirSync, symlinkSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const yard = new Bench(
  { 'in/a.csv': 'id,v\n1,=1+1\n', 'in-private/secret.csv': 'key,v\nhunter2,x\n', 'in/linked/ok.csv': 'id,v\n1,x\n' },
  { env: { UNIONYARD_TOKEN: TOKEN } },
);
let client = new Client({ url: '', token: '' });
const call = (path, { headers, ...options } = {}) =>
  fetch(yard.env.UNIONYARD_URL + path, { ...options, headers: { authorization: `Bearer ${TOKEN}`, ...headers } });
const post = (path, body, type = 'application/json') =>
  call(path, { method: 'POST', body, headers: { 'content-type': type } });
const job = (more) => yard.definition({ sources: ['in/a.csv'], target: TARGET, ...more });

beforeAll(async () => {
  client = new Client({ url: (await yard.start('serve')).url, token: TOKEN });
});

test('every route of the OpenAPI document but the health checks needs the token', async () => {
  const { paths, components } = await (await call('/api/openapi.json')).json();
  const open = [];
  for (const [path, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      const reply = await call(path.replace(/\{\w+\}/g, 'x'), {
        method: method.toUpperCase(),
        headers: { authorization: '' },
      });
      if (reply.status !== 401) open.push(path);
    }
  }
  expect([open, Object.keys(paths).length > 20, Object.keys(components.schemas)]).toEqual([
    ['/healthz', '/readyz'],
    true,
    expect.arrayContaining(['Run', 'JobDefinition', 'Error']),
  ]);
  const statusWith = async (offered, path = '/api/runs') =>
    (await call(path, { headers: { authorization: `Bearer ${offered}` } })).status;
  const { pass } = await client.session();
  const offers = [pass, pass.slice(0, -1), `${TOKEN}0`, TOKEN.slice(1)];
  expect([
    ...(await Promise.all(offers.map((offered) => statusWith(offered)))),
    await statusWith('', '/%61pi/runs'),
    await statusWith('', '/nowhere'),
  ]).toEqual([200, 401, 401, 401, 401, 401]);
});

test('every failure has the one shape', async () => {
  const replies = [
    call('/api/runs/none'),
    call('/api/runs?status=lost'),
    call('/api/none'),
    call('/api/%zz'),
    post('/api/jobs', '{"source": []}'),
    post('/api/import', '{'),
    post('/api/jobs', 'x'.repeat(2 ** 20 + 1)),
    post('/api/jobs', 'x', 'text/html'),
  ];
  const answers = await Promise.all(replies.map(async (reply) => [(await reply).status, await (await reply).json()]));
  const failure = (status, code) => [
    status,
    {
      error: { code, message: expect.any(String) },
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ code: expect.any(String), message: expect.any(String) }),
      ]),
    },
  ];
  expect(answers).toEqual([
    failure(404, 'not_found'),
    failure(400, 'usage'),
    failure(404, 'not_found'),
    failure(400, 'usage'),
    failure(400, 'invalid_job'),
    failure(400, 'usage'),
    failure(413, 'limit'),
    failure(400, 'usage'),
  ]);
});

test('a submission with the same key is run once, its changes are streamed, and metrics count it', async () => {
  const listening = new AbortController();
  const statuses = new Set();
  const stream = (async () => {
    for await (const run of client.changes(listening.signal)) statuses.add(run.status);
  })().catch(() => {});
  await client.plan(job());
  const ids = (await Promise.all([1, 2, 3].map(() => client.submit(job(), 'key')))).map(({ run }) => run.id);
  expect([new Set(ids).size, (await client.wait(ids[0])).status]).toEqual([1, 'succeeded']);
  await expect(client.submit(job({ cores: 1 }), 'key')).rejects.toThrow(/another job/);
  await expect.poll(() => [...statuses]).toEqual(['queued', 'running', 'succeeded']);
  listening.abort();
  await stream;

  await client.submit(job({ name: 'nightly', schedule: { cron: '0 0 1 1 *' }, target: { ...TARGET, dataset: 'n' } }));
  await client.wait((await client.trigger('nightly')).id);
  const metrics = await (await call('/metrics')).text();
  for (const line of [
    'runs{status="succeeded"} 2',
    'run_duration_seconds_count{status="succeeded"} 2',
    'queue_depth{queue="runs"} 0',
    'schedule_lag_seconds{name="nightly"} 0',
    'job_last_success_timestamp_seconds{name="nightly"} 1',
  ]) {
    expect(metrics).toContain(`unionyard_${line}`);
  }
  const page = await client.runs({ limit: 1 });
  expect([page.runs[0].job, await client.runs({ limit: 1, cursor: page.next })]).toMatchObject([
    'nightly',
    { runs: [{ id: ids[0] }], next: null },
  ]);
});

test('a long id in the body keeps its digits', async () => {
  const { run } = await (
    await post(
      '/api/jobs',
      '{"sources": [{"rows": [{"id": 9007199254740993}]}], "target": {"workspace": "w", "collection": "c", "dataset": "long"}}',
    )
  ).json();
  await client.wait(run.id);
  expect(await yard.rows('w/c/long')).toEqual([['9007199254740993']]);
});

describe('doors', () => {
  beforeAll(() => {
    symlinkSync(yard.path('in-private/secret.csv'), yard.path('in/linked/secret.csv'));
    symlinkSync(yard.path('in-private'), yard.path('in/folder'));
    mkdirSync(yard.path('store/w/c'), { recursive: true });
    symlinkSync(yard.path('in-private'), yard.path('store/w/c/linked'));
  });

  test.each([
    ['a look-alike prefix', { path: yard.path('in-private/secret.csv') }],
    ['a file that is not there', { path: yard.path('in-private/none.csv') }],
    ['..', { path: `${yard.path('in')}/../in-private/secret.csv` }],
    ['a glob above the root', { path: yard.path('in*/secret.csv') }],
    ['a link to a file', { path: yard.path('in/linked') }],
    ['a link to a folder', { path: yard.path('in/folder/secret.csv') }],
    ['a glob through a link', { path: yard.path('in/*/secret.csv') }],
    ['a dataset that is a link', { dataset: 'w/c/linked' }],
    ["the store's own records", { path: yard.path('store/_unionyard/datasets') }],
    ['a bucket', { path: 's3://elsewhere/key.csv' }],
    ['a table', { table: 'secret' }],
  ])('a job, a plan and a preview cannot read outside by %s', async (_, source) => {
    const definition = { sources: [source], target: TARGET, in: yard.path('in-private') };
    for (const ask of [client.submit, client.plan, client.preview])
      await expect(ask(definition)).rejects.toMatchObject({ code: 'forbidden' });
  });

  test("nothing is written outside by a target's link or an upload's name", async () => {
    mkdirSync(yard.path('outside'));
    symlinkSync(yard.path('outside'), yard.path('store/w/away'));
    await expect(client.submit(job({ target: { ...TARGET, collection: 'away' } }))).rejects.toMatchObject({
      code: 'forbidden',
    });
    for (const [dataset, name] of [
      ['w/c/up', '../x.csv'],
      ['w/c/up', '/x.csv'],
      ['w/c/up', 'a\\..\\x.csv'],
      ['w/c/up', 'x.sh'],
      ['w/c/out', 'x.csv'],
      ['w/away/up', 'x.csv'],
      ['_unionyard/c/up', 'x.csv'],
    ]) {
      await expect(client.upload(dataset, name, new Blob(['a\n1\n']))).rejects.toThrow();
    }
    expect([yard.files('outside'), yard.files('store/w/c/up')]).toEqual([[], []]);
  });
});

test('a download keeps text that looks like a formula as text, and the dataset as it is', async () => {
  await client.upload('w/c/cells', 'a.csv', new Blob(['=h,n\n=1+1,-5\n@x,2\n-a,1\n']));
  const download = Buffer.from(await (await client.download('w/c/cells')).arrayBuffer()).toString();
  expect(download).toBe("\ufeff'=h,n\r\n'=1+1,-5\r\n'@x,2\r\n'-a,1\r\n");
  expect((await client.preview({ sources: [{ dataset: 'w/c/cells' }] })).rows[0]).toEqual(['=1+1', '-5']);
});

test.each([
  ['plain', 'attachment; filename="plain.csv"'],
  ['Köln (1)', `attachment; filename="K_ln (1).csv"; filename*=UTF-8''K%C3%B6ln%20%281%29.csv`],
])('the download of %s is named after it', async (name, header) => {
  await client.upload(`w/c/${name}`, 'a.csv', new Blob(['a\n1\n']));
  const download = await client.download(`w/c/${name}`);
  await download.body.cancel();
  expect(download.headers.get('content-disposition')).toBe(header);
});

test('the page needs no token, every answer has the security headers, and only assets are cached', async () => {
  const anonymous = { headers: { authorization: '' } };
  const [script] = /assets\/[^"]+\.js/.exec(await (await call('/', anonymous)).text());
  for (const [path, options, status, caching] of [
    ['/', anonymous, 200, 'no-store'],
    ['/icon.svg', anonymous, 200, 'no-store'],
    [`/${script}`, anonymous, 200, 'max-age=31536000, immutable'],
    ['/assets/none.js', anonymous, 401, 'no-store'],
    ['/api/runs', anonymous, 401, 'no-store'],
    ['/api/runs', {}, 200, 'no-store'],
    ['/api/events', {}, 200, 'no-store'],
    ['/api/none', {}, 404, 'no-store'],
  ]) {
    const reply = await call(path, options);
    await reply.body.cancel();
    expect({ status: reply.status, ...Object.fromEntries(reply.headers) }, path).toMatchObject({
      status,
      'cache-control': caching,
      'content-security-policy':
        "default-src 'none';script-src 'self';style-src 'self';img-src 'self';connect-src 'self';base-uri 'none';form-action 'none';frame-ancestors 'none'",
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
  }
});
