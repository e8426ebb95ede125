import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BUCKET, kill, s3Variables, until } from './servers.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'dist/cli/bin.cjs');
export const TOKEN = 'token-for-tests-0123456789';

const cleanUps = [];
export const onCleanUp = (step) => void cleanUps.push(step);

export async function cleanUp() {
  for (const step of cleanUps.splice(0).reverse()) await step();
}

/** A folder with a home and a store of its own, in which the built command can be run. */
export class Yard {
  /** How long a server may take to be ready. */
  startMillis = 60_000;

  constructor({ s3, redis, env } = {}) {
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), 'yard-')));
    onCleanUp(() => rmSync(this.folder, { recursive: true, force: true }));
    this.store = s3 ? `s3://${BUCKET}/${randomUUID()}` : this.path('store');
    this.env = {
      PATH: process.env.PATH,
      UNIONYARD_HOME: this.path('home'),
      UNIONYARD_STORE: this.store,
      UNIONYARD_SCRATCH: this.path('scratch'),
      UNIONYARD_SOURCE_ROOTS: this.path('in'),
      AWS_EC2_METADATA_DISABLED: 'true',
      ...(s3 && s3Variables(s3)),
      ...(redis && { UNIONYARD_REDIS_URL: redis, UNIONYARD_REDIS_PREFIX: `test-${randomUUID()}` }),
      ...env,
    };
  }

  path(name) {
    return join(this.folder, name);
  }

  /** Writes files, dated a minute ago so that no run waits for them. One that is given as an object is written as JSON. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(
        this.path(name),
        typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2),
      );
      const written = (Date.now() - 60_000) / 1000;
      utimesSync(this.path(name), written, written);
    }
    return this;
  }

  /** The files below a folder, or none if there is no such folder. */
  files(name) {
    try {
      const entries = readdirSync(this.path(name), { recursive: true, withFileTypes: true }).filter(
        (entry) => !entry.isDirectory(),
      );
      return entries.map((entry) => join(entry.parentPath, entry.name).slice(this.path(name).length + 1)).sort();
    } catch {
      return [];
    }
  }

  spawn(args, env = {}, bin = BIN) {
    const child = spawn(process.execPath, [bin, ...args], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    onCleanUp(() => kill(child));
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  cli(...args) {
    return this.spawn(args).ended;
  }

  /** What a command that must succeed prints with --json. */
  async json(...args) {
    const { code, stdout, stderr } = await this.cli(...args, '--json');
    if (code !== 0) throw new Error(`unionyard ${args.join(' ')} ended with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts `serve`, `scheduler` or `worker`, and waits until it is ready. Later commands call the server. */
  async start(command, args = [], env = {}, bin = BIN) {
    const process = this.spawn(
      [command, ...(command === 'worker' || args.includes('--port') ? [] : ['--port', '0']), ...args],
      env,
      bin,
    );
    await until(
      command,
      () =>
        (command === 'worker'
          ? process.output.stderr.includes('is ready')
          : process.output.stdout.includes('#pass=')) || process.child.exitCode !== null,
      this.startMillis,
    );
    if (process.child.exitCode !== null) throw new Error(`${command} ended: ${process.output.stderr}`);
    const [link, url] = /(http:\S+)\/#pass=\S+/.exec(process.output.stdout) ?? [];
    if (url) this.env.UNIONYARD_URL = url;
    return { ...process, url, link };
  }
}
