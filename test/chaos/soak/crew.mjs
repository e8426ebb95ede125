import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../../dist/jobs/client.js';
import { freePort, until } from '../../support/servers.mjs';
import { TOKEN } from '../../support/yard.mjs';

/** Long enough for a machine that is busy with much else. Only something that is stuck takes it. */
export const PATIENCE_MILLIS = 300_000;

/** The rig's processes, kept alive as a service manager would. A post is the place of one, whoever fills it now. */
export class Crew {
  static async start(rig) {
    const commands = rig.kind === 'cluster' ? ['scheduler', 'scheduler', 'worker', 'worker', 'worker'] : ['serve'];
    rig.yard.startMillis = PATIENCE_MILLIS;
    const crew = Object.assign(new Crew(), { rig, posts: [] });
    for (const command of commands) {
      const port = crew.posts.length === 0 ? rig.port : await freePort();
      crew.posts.push({ command, port, isStruck: false });
    }
    await Promise.all(crew.posts.map((post) => crew.#fill(post)));
    return crew;
  }

  /** A process refuses to start while Redis is away. */
  async #fill(post) {
    const start = () => this.rig.start(post.command, {}, post.port);
    post.process = await until(`a new ${post.command}`, start, PATIENCE_MILLIS);
  }

  postOf(process) {
    return this.posts.find((post) => post.process === process);
  }

  async restart(post, signal, downMillis) {
    post.isStruck = true;
    const { child } = post.process;
    child.kill(signal);
    await until(
      `${post.command} to end on ${signal}`,
      () => child.signalCode || child.exitCode !== null,
      PATIENCE_MILLIS,
    );
    await sleep(downMillis);
    await this.#fill(post);
    post.isStruck = false;
  }

  async freeze(post, millis) {
    post.isStruck = true;
    post.process.child.kill('SIGSTOP');
    await sleep(millis);
    post.process.child.kill('SIGCONT');
    post.isStruck = false;
  }

  assertAlive() {
    for (const { command, process, isStruck } of this.posts) {
      const isAlive = process.child.exitCode === null && process.child.signalCode === null;
      assert.ok(isAlive || isStruck, `A ${command} ended by itself:\n${process.output.stderr.slice(-2500)}`);
    }
  }

  /** A client of a server that is up, if there is one. */
  get client() {
    const servers = this.posts.filter(({ command }) => command !== 'worker');
    const { port } = servers.find(({ isStruck }) => !isStruck) ?? servers[0];
    return new Client({ url: `http://127.0.0.1:${port}`, token: TOKEN });
  }
}
