import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Credentials } from '../../scheduler/access/credentials.ts';
import { createToken } from '../../scheduler/access/tokens.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { Bench, TARGET } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const ROLES = ['viewer', 'editor', 'admin'];
const failure = (code, detail = code) => ({ code, diagnostics: [{ code: detail }] });

describe.each(['embedded', 'on Redis'])('%s', (way) => {
  const redis = way === 'on Redis' ? inject('redis') : undefined;
  const yard = new Bench({ 'in/a.csv': 'id,salary\n1,9\n' }, { redis, env: { UNIONYARD_TOKEN: TOKEN } });
  const job = (more) => yard.definition({ sources: ['in/a.csv'], target: TARGET, ...more });
  const nightly = (name, more) =>
    job({ name, schedule: { cron: '0 0 1 1 *' }, target: { ...TARGET, dataset: name }, ...more });
  const tokens = {};
  let [url, admin] = [];
  const as = (token) => new Client({ url, token });

  beforeAll(async () => {
    const first = await yard.start('serve');
    // On Redis, tokens are managed through one scheduler and used on another.
    url = redis ? (await yard.start('scheduler')).url : first.url;
    admin = new Client({ url: first.url, token: TOKEN });
    for (const role of ROLES) tokens[role] = (await admin.createToken(`the-${role}`, role)).token;
  });

  test('every route declares its role, and answers no lesser one', async () => {
    const call = (token, method, path) =>
      fetch(url + path.replace(/\{\w+\}/g, 'x'), { method, headers: { authorization: `Bearer ${token}` } });
    const { paths } = await (await call(tokens.viewer, 'GET', '/api/openapi.json')).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, about]) => ({ path, method: method.toUpperCase(), role: about['x-role'] })),
    );
    const named = (chosen) => routes.filter(chosen).map(({ method, path }) => `${method} ${path}`);
    expect(named(({ role }) => !role)).toEqual([]);
    expect(named(({ role, method }) => role === 'viewer' && method !== 'GET').sort()).toEqual(
      ['link', 'plan', 'preview', 'session', 'sheets'].map((name) => `POST /api/${name}`),
    );
    expect(named(({ role }) => role === 'admin').sort()).toEqual([
      'DELETE /api/datasets/{workspace}/{collection}/{dataset}',
      'DELETE /api/tokens/{name}',
      'GET /api/tokens',
      'POST /api/tokens',
    ]);
    for (const { method, path, role } of routes) {
      for (const [rank, held] of ROLES.entries()) {
        const reply = await call(tokens[held], method, path);
        await reply.body.cancel();
        expect([401, 403].includes(reply.status), `${held}: ${method} ${path}`).toBe(rank < ROLES.indexOf(role));
      }
    }
  });

  test('a viewer reads datasets, and no file under the source roots', async () => {
    const [viewer, editor] = [as(tokens.viewer), as(tokens.editor)];
    await editor.upload('w/c/open', 'a.csv', new Blob(['id\n1\n']));
    const dataset = { dataset: 'w/c/open' };
    expect((await viewer.preview({ sources: [dataset] })).rows).toEqual([['1']]);
    expect(await (await viewer.download('w/c/open')).text()).toContain('id\r\n1');
    const file = { path: yard.path('in/a.csv') };
    expect((await editor.preview({ sources: [file] })).rows).toEqual([['1', '9']]);
    for (const definition of [
      { sources: [file] },
      { sources: [dataset, { sources: [file] }] },
      { sources: [{ table: 'a' }], in: yard.path('in') },
      { query: 'union a, a', dialect: 'kql', in: yard.path('in') },
      { sources: [dataset], target: TARGET },
    ]) {
      for (const ask of [viewer.plan, viewer.preview, viewer.sheets])
        await expect(ask(definition)).rejects.toMatchObject(failure('forbidden', 'role_needed'));
    }
  });

  test('jobs and runs record who asked', async () => {
    const [editor, other] = [as(tokens.editor), as(tokens.admin)];
    const { run } = await editor.submit(job());
    expect(await editor.wait(run.id)).toMatchObject({ status: 'succeeded', requestedBy: 'the-editor' });
    expect((await admin.retry(run.id)).requestedBy).toBe('UNIONYARD_TOKEN');
    await editor.submit(nightly('asked'));
    await other.submit(nightly('asked', { retries: 1 }));
    await editor.pause('asked');
    expect(await as(tokens.viewer).job('asked')).toMatchObject({
      createdBy: 'the-editor',
      updatedBy: 'the-admin',
      pausedBy: 'the-editor',
    });
    expect((await as((await other.session()).pass).trigger('asked')).requestedBy).toBe('the-admin');
  });

  test('of two edits to one version of a job, one is saved', async () => {
    const { job: seen } = await admin.submit(nightly('edited'), undefined, 'none');
    const changed = failure('refused', 'job_changed');
    await expect(admin.submit(nightly('edited', { retries: 9 }), undefined, 'none')).rejects.toMatchObject(changed);
    await admin.pause('edited');
    const edits = await Promise.allSettled(
      [admin, as(tokens.editor)].map((client, retries) =>
        client.submit(nightly('edited', { retries }), undefined, seen.version),
      ),
    );
    expect(edits.flatMap(({ reason }) => reason ?? [])).toMatchObject([changed]);
    const { job: saved } = edits.find(({ value }) => value).value;
    expect(await admin.job('edited')).toMatchObject({ version: saved.version, definition: saved.definition });
    await admin.deleteJob('edited');
    await expect(admin.submit(nightly('edited'), undefined, saved.version)).rejects.toMatchObject(changed);
  });

  test('a link gives a session, and no pass gives anything else', async () => {
    const link = as((await as(tokens.admin).link()).pass);
    const session = as((await link.session()).pass);
    expect(await session.me()).toMatchObject({ name: 'the-admin', role: 'admin', credential: 'session' });
    for (const ask of [session.session, session.link, link.link, () => session.createToken('more', 'admin')])
      await expect(ask()).rejects.toMatchObject(failure('forbidden', 'token_needed'));
  });

  test('a revoked token ends with its passes and streams, and a new one of its name brings none back', async () => {
    const { token } = await admin.createToken('leaver', 'editor');
    const offers = [token, (await as(token).link()).pass, (await as(token).session()).pass];
    const seen = [];
    let connected = 0;
    const streams = offers.map(async (offered) => {
      for await (const run of as(offered).changes(new AbortController().signal, () => connected++)) seen.push(run.job);
    });
    await expect.poll(() => connected).toBe(offers.length);
    await admin.revokeToken('leaver');
    await admin.submit(job({ name: 'later', target: { ...TARGET, dataset: 'later' } }));
    await Promise.all(streams);
    expect(seen).not.toContain('later');
    await admin.createToken('leaver', 'editor');
    for (const offered of offers) await expect(as(offered).me()).rejects.toMatchObject({ code: 'unauthorized' });
  });
});

test('the commands print a token once, and a restarted server knows it by its hash', async () => {
  const yard = new Bench({});
  const server = await yard.start('serve');
  const { stdout } = await yard.cli('tokens', 'create', 'wall', '--role', 'viewer');
  expect(stdout).toMatch(/^\S+\n$/);
  const token = stdout.trim();
  expect((await yard.cli('tokens', 'create', 'wall', '--role', 'admin')).stderr).toContain('already a token "wall"');
  server.child.kill();
  expect(JSON.stringify(await server.ended)).not.toContain(token);
  for (const file of yard.files('home')) expect(readFileSync(yard.path(`home/${file}`), 'latin1')).not.toContain(token);

  const { url } = await yard.start('serve');
  expect(await yard.json('tokens', 'list')).toEqual([
    { name: 'wall', role: 'viewer', createdAt: expect.any(String), createdBy: 'UNIONYARD_TOKEN' },
  ]);
  const link = await yard.spawn(['link'], { UNIONYARD_TOKEN: token }).ended;
  const browser = new Client({ url, token: link.stdout.trim().split('#pass=')[1] });
  expect(await browser.me()).toMatchObject({ name: 'wall', role: 'viewer' });
  await yard.json('tokens', 'revoke', 'wall');
  await expect(browser.me()).rejects.toMatchObject({ code: 'unauthorized' });
});

test("a link lasts an hour and a session 30 days, and both end with the server's token", async () => {
  let clock = 0;
  const services = { ...(await BACK_ENDS[0][1]()), now: () => clock };
  await createToken(services, { name: 'wall', role: 'viewer', createdBy: 'test' });
  const credentials = new Credentials(services, TOKEN);
  const passes = [await credentials.issuePass('wall', 'link'), await credentials.issuePass('wall', 'session')];
  const validAfter = async (hours, judge = credentials) => {
    clock = hours * 3_600_000;
    return (await Promise.all(passes.map((pass) => judge.identify(pass)))).flatMap((found) => found?.credential ?? []);
  };
  expect(await validAfter(0.99)).toEqual(['link', 'session']);
  expect(await validAfter(1)).toEqual(['session']);
  expect(await validAfter(30 * 24)).toEqual([]);
  expect(await validAfter(0, new Credentials(services, 'another'))).toEqual([]);
});
