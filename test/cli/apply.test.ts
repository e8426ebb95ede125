import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { scopeOf } from '../../cli/apply/scope.ts';
import { Client } from '../../jobs/client.ts';
import { TOKEN, Yard } from '../support/yard.mjs';

const ROWS = [{ rows: [{ id: 1 }] }];
const job = (name, more) => ({
  name,
  sources: ROWS,
  target: { workspace: 'w', collection: 'c', dataset: name },
  schedule: { cron: '0 0 1 1 *' },
  ...more,
});

function git(yard, folder, ...args) {
  const settings = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  execFileSync('git', [...settings, ...args], { cwd: yard.path(folder), env: yard.env, stdio: 'pipe' });
}
function commit(yard, folder) {
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', folder]]) git(yard, folder, ...args);
}

describe.each(['embedded', 'on Redis'])('%s', (way) => {
  const redis = way === 'on Redis' ? inject('redis') : undefined;
  const yard = new Yard({ redis, env: { UNIONYARD_TOKEN: TOKEN } });
  let client = new Client({ url: '', token: '' });
  const apply = async (...args) =>
    (await yard.json('apply', ...args)).jobs.map(({ action, name }) => `${action} ${name}`);
  const saved = async () => (await client.exportJobs()).jobs;

  beforeAll(async () => {
    client = new Client({ url: (await yard.start('serve')).url, token: TOKEN });
  });

  test('every fault is reported, and no job changes while one has a fault', async () => {
    yard.write({
      'bad/a.json': job('fine'),
      'bad/b.json': job('b', { sources: [{ dataset: 'w/c/fine' }, { dataset: 'w/c/typo' }] }),
      'bad/c.json': job('c', { sources: [{ ...ROWS[0], where: 'nope > 1' }] }),
    });
    const refusal = async () => (await yard.cli('apply', 'bad')).stderr.trim().split('\n');
    expect(await refusal()).toEqual([
      expect.stringMatching(/b\.json: .*w\/c\/typo/),
      expect.stringMatching(/c\.json: .*nope/),
    ]);
    yard.write({ 'bad/b.json': job('fine'), 'bad/c.json': job('c', { schedule: undefined }) });
    expect(await refusal()).toEqual([
      expect.stringMatching(/b\.json: .*a\.json also has a job named "fine"/),
      expect.stringMatching(/c\.json: A job needs a "schedule"/),
    ]);
    yard.write({ 'bad/b.json': job('b'), 'bad/c.json': job('c', { target: job('b').target }) });
    expect(await refusal()).toEqual([expect.stringContaining('would wipe')]);
    expect(await saved()).toEqual([]);
  });

  test('a chain is accepted before its datasets or columns exist, and applying it again changes nothing', async () => {
    const chain = (first, last) => ({
      'chain/1.json': job('last', { sources: [{ table: 'middle', ...last }], in: 'w/c' }),
      'chain/2.json': job('middle', { sources: [{ dataset: 'w/c/first' }] }),
      'chain/more/3.json': job('first', first),
      'chain/.github/ci.yml': 'on: push',
    });
    yard.write(chain());
    expect(await apply('chain', '--dry-run')).toEqual(['create last', 'create middle', 'create first']);
    expect(await saved()).toEqual([]);
    await apply('chain');
    await client.pause('last');
    const before = await saved();
    expect(await apply('chain', 'chain/1.json', '--prune')).toEqual(
      ['last', 'middle', 'first'].map((name) => `unchanged ${name}`),
    );
    expect(await saved()).toEqual(before);
    for (const name of ['first', 'middle'])
      expect((await client.wait((await client.trigger(name)).id)).status).toBe('succeeded');

    yard.write(chain({}, { where: 'a > 0' }));
    expect((await yard.cli('apply', 'chain')).code).toBe(1);
    yard.write(chain({ add: { a: 'id', b: 'id' } }, { where: 'a > 0' }));
    expect((await yard.cli('apply', 'chain')).stdout).toContain('~ last\n    sources[0].where: (not set) -> "a > 0"\n');
    expect((await client.job('last')).paused).toBe(true);
    yard.write(chain({ add: { b: 'id', a: 'id' } }, { where: 'a > 0' }));
    expect(await apply('chain')).toContain('update first');
  });

  test('another clone prunes what its own paths gave, and nothing else', async () => {
    const appending = (name) =>
      job(name, { sources: [{ path: yard.path('in/a.csv') }], target: { ...job('log').target, mode: 'append' } });
    yard.write({
      'in/a.csv': 'id\n1\n',
      'one/jobs/old.json': appending('old'),
      'one/jobs-2/beside.json': job('beside'),
      'two/jobs/foreign.json': job('foreign'),
    });
    for (const folder of ['one', 'two']) commit(yard, folder);
    await apply('one/jobs', 'one/jobs-2', 'two/jobs');
    await client.submit(job('by-hand'));
    await client.wait((await client.trigger('old')).id);

    git(yard, '.', 'clone', '--depth=1', `file://${yard.path('one')}`, 'clone');
    rmSync(yard.path('clone/jobs/old.json'));
    yard.write({ 'clone/jobs/new.json': appending('new') });
    expect((await yard.cli('apply', 'clone/jobs')).stderr).toContain('already appends the same rows');
    expect(await apply('clone/jobs', '--prune')).toEqual(['create new', 'delete old']);
    const names = (await saved()).map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['beside', 'by-hand', 'foreign', 'new']));
    expect(names).not.toContain('old');
  });

  test('a cycle is refused, and a job is pruned only together with those that run after it', async () => {
    const after = (name) => ({ schedule: { after: [name] } });
    yard.write({ 'pair/a.json': job('head', after('tail')), 'pair/b.json': job('tail', after('head')) });
    expect((await yard.cli('apply', 'pair')).stderr).toContain('form a cycle');
    yard.write({ 'pair/a.json': job('head') });
    await apply('pair');
    rmSync(yard.path('pair/a.json'));
    expect((await yard.cli('apply', 'pair', '--prune')).stderr).toContain(
      '"tail" runs after "head", which would be pruned',
    );
    rmSync(yard.path('pair/b.json'));
    expect(await apply('pair', '--prune')).toEqual(['delete head', 'delete tail']);
  });

  test('a named set is pruned from anywhere, but not the jobs that other variables named', async () => {
    yard.write({ 'here/a.json': job(`\${region}-a`), 'there/b.json': job(`\${region}-b`) });
    const applyFor = (region, folder) => apply(folder, '--prune', '--set', 'shops', '--var', `region=${region}`);
    expect(await applyFor('eu', 'here')).toEqual(['create eu-a']);
    expect(await applyFor('us', 'here')).toEqual(['create us-a']);
    expect(await applyFor('us', 'there')).toEqual(['create us-b', 'delete us-a']);
  });
});

test('clones over SSH and HTTPS are one set, whose name holds no password', async () => {
  const yard = new Yard().write({ 'repo/jobs/a.json': job('a') });
  commit(yard, 'repo');
  for (const address of [
    'git@git.example.invalid:data/jobs.git',
    'ssh://git@git.example.invalid:2222/data/jobs.git',
    'https://ci:password@git.example.invalid/data/jobs/',
  ]) {
    git(yard, 'repo', 'config', 'remote.origin.url', address);
    const folder = yard.path('repo/jobs');
    expect(await scopeOf(folder, folder)).toEqual({ set: 'git.example.invalid/data/jobs', path: 'jobs' });
  }
});
