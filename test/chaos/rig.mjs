import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { parquetReadObjects } from 'hyparquet';
import { Redis } from 'ioredis';
import { Client } from '../../dist/jobs/client.js';
import { startDeltaProcess } from '../support/delta-process.mjs';
import { provide } from '../support/programs.mjs';
import { startProxy } from '../support/s3-proxy.mjs';
import { freePort, kill, s3Client, startRedis, until } from '../support/servers.mjs';
import { TOKEN, Yard } from '../support/yard.mjs';

const OUT = 'w/c/out';
const FOREIGN = [`${OUT}/_notes.txt`, 'w/loose.txt'];

/** The same for the same rows in any order, and not if one is missing or doubled. */
export function hashOf(lines) {
  const total = lines.reduce((sum, line) => sum + createHash('sha256').update(line).digest().readBigUInt64BE(), 0n);
  return `${lines.length} rows, ${total.toString(16)}`;
}

/** Real processes on a store of their own. Each reaches S3 through its own proxy, where `intercept` sees every request. */
export class Rig {
  processes = [];
  intercept = () => undefined;
  #stops = [];
  #delta;

  /** `kind` is `cluster` (Redis and S3), `serve` (on S3) or `folder` (`serve` on a folder). */
  static async open(s3, kind) {
    const rig = Object.assign(new Rig(), { s3, kind, send: await s3Client(s3), port: await freePort() });
    if (kind === 'cluster') rig.redis = await startRedis();
    const env = {
      UNIONYARD_TOKEN: TOKEN,
      UNIONYARD_PARTITION_SIZE: '4kb',
      UNIONYARD_URL: `http://127.0.0.1:${rig.port}`,
    };
    rig.yard = new Yard({ s3: kind !== 'folder' && s3, redis: rig.redis?.url, env }).write({ 'scratch/mine.txt': 'x' });
    rig.client = new Client({ url: env.UNIONYARD_URL, token: TOKEN });
    rig.prefix = rig.yard.store.replace(/^s3:\/\/[^/]+\//, '');
    await rig.markForeign();
    return rig;
  }

  async markForeign() {
    for (const name of FOREIGN) await this.put(name, 'not ours');
  }

  async start(command, env = {}, port = this.port) {
    const proxy = await startProxy(this.s3);
    const args = command === 'worker' ? ['--cores', '1'] : ['--port', `${port}`];
    const entry = { command };
    proxy.choose = (request) => entry.child && this.intercept(request, entry);
    this.#stops.push(proxy.close);
    this.processes.push(
      Object.assign(entry, await this.yard.start(command, args, { AWS_ENDPOINT_URL: proxy.endpoint, ...env })),
    );
    return entry;
  }

  async startAll(env) {
    const commands = this.kind === 'cluster' ? ['scheduler', 'worker', 'worker'] : ['serve'];
    return Promise.all(commands.map((command) => this.start(command, env)));
  }

  put(name, Body) {
    return this.kind === 'folder'
      ? this.yard.write({ [`store/${name}`]: Body })
      : this.send('PutObject', { Key: `${this.prefix}/${name}`, Body });
  }

  remove(name) {
    return this.send('DeleteObject', { Key: `${this.prefix}/${name}` });
  }

  async list(folder) {
    if (this.kind === 'folder') return this.yard.files(`store/${folder}`).map((name) => `${folder}/${name}`);
    const keys = [];
    let page = {};
    do {
      const query = { Prefix: `${this.prefix}/${folder}/`, ContinuationToken: page.NextContinuationToken };
      page = await this.send('ListObjectsV2', query);
      keys.push(...(page.Contents ?? []).map(({ Key }) => Key));
    } while (page.IsTruncated);
    return keys.map((key) => key.slice(this.prefix.length + 1)).filter((name) => !name.endsWith('/'));
  }

  async modifiedAt(name) {
    if (this.kind === 'folder') return statSync(this.yard.path(`store/${name}`)).mtimeMs;
    return (await this.send('HeadObject', { Key: `${this.prefix}/${name}` })).LastModified.getTime();
  }

  async get(name) {
    if (this.kind === 'folder') return new Uint8Array(readFileSync(this.yard.path(`store/${name}`)));
    return new Uint8Array(
      await (await this.send('GetObject', { Key: `${this.prefix}/${name}` })).Body.transformToByteArray(),
    );
  }

  /** The rows that another tool finds in a dataset's folder. */
  async folderHash(dataset = OUT) {
    const parts = (await this.list(dataset)).filter((name) => name.endsWith('.parquet'));
    const rows = await Promise.all(
      parts.map(async (name) => parquetReadObjects({ file: (await this.get(name)).buffer })),
    );
    return hashOf(rows.flat().map(({ id, word }) => `${id},${word}`));
  }

  /** The rows that Unionyard itself reads, at any moment. */
  async exportHash(dataset = OUT) {
    const { stdout, stderr, code } = await this.yard.cli('datasets', 'export', dataset);
    assert.equal(code, 0, stderr);
    return hashOf(stdout.trimEnd().split('\n').slice(1));
  }

  /** Runs Python steps on a Delta table, with the deltalake package. */
  askDelta(dataset, ...steps) {
    this.#delta ??= startDeltaProcess(provide('deltalake'), this.s3);
    return this.#delta.ask(`${this.yard.store}/${dataset}`, ...steps);
  }

  async submit(job) {
    return (await this.client.submit(job)).run.id;
  }

  ended(id, millis = 120_000) {
    return until(`the end of run ${id}`, () => this.client.run(id).then((run) => run.finishedAt && run), millis);
  }

  async succeeded(id, millis) {
    const run = await this.ended(await id, millis);
    assert.equal(run.status, 'succeeded', run.error?.message);
    return run;
  }

  async #leftovers() {
    const left = [
      ...(await this.list('_unionyard/runs')),
      ...(await this.list('w')).filter((name) => name.includes('being-replaced')),
      ...this.yard.files('scratch').filter((name) => name !== 'mine.txt'),
    ];
    if (this.kind === 'folder') return [...left, ...this.yard.files('store').filter((name) => /(^|\/)\./.test(name))];
    const { Uploads = [] } = await this.send('ListMultipartUploads', {});
    left.push(...Uploads.filter(({ Key }) => Key.includes(this.prefix)).map(({ Key }) => `upload to ${Key}`));
    if (!this.redis) return left;
    const redis = new Redis(this.redis.url);
    const keys = await redis.keys('*').finally(() => redis.disconnect());
    return [...left, ...keys.filter((key) => /:task-|:run-|:dispatch:/.test(key) && !key.includes(':stop:'))];
  }

  /** The sweep leaves nothing behind, and it has touched nothing of others. */
  async verifySwept(millis = 60_000) {
    let left = [];
    const swept = async () => {
      left = await this.#leftovers();
      return left.length === 0;
    };
    await until('the sweep', swept, millis).catch(() => assert.fail(`Left behind: ${left.join(', ')}`));
    for (const name of FOREIGN) assert.equal(Buffer.from(await this.get(name)).toString(), 'not ours');
    assert.deepEqual(this.yard.files('scratch'), ['mine.txt']);
  }

  /** The dataset holds these rows, once the sweep is done. */
  async verify(lines, dataset = OUT) {
    await this.verifySwept();
    assert.equal(await this.folderHash(dataset), hashOf(lines));
  }

  async close() {
    await Promise.all(this.processes.map(({ child }) => kill(child)));
    for (const stop of this.#stops) stop();
    await this.#delta?.stop();
    await this.redis?.stop();
  }
}
