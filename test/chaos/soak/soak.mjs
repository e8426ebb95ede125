import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/servers.mjs';
import { randomFrom } from '../workload.mjs';
import { Crew, PATIENCE_MILLIS } from './crew.mjs';
import { retryFailures, verifyEnding } from './ending.mjs';
import { FAULTS, pick } from './faults.mjs';
import { dayOf, deliver, JOBS } from './model.mjs';
import { Reader } from './reader.mjs';

/** How many faults lie in wait or are in effect. A single server would never get to work under as many as a cluster. */
const AT_ONCE = { cluster: 6, serve: 3, folder: 1 };
const FEED_MILLIS = 2500;
const READ_MILLIS = 300;
/** The feed waits while more runs than this are queued, so that a slow machine is not buried. */
const MOST_QUEUED = 6;
const FILES_PER_RETRY = 10;

/** Plays faults on a rig while files arrive and a reader reads, and then checks what has come of it. */
export class Soak {
  /** Each is asked about every request to S3, and may give a fault for it. */
  traps = new Set();
  strikes = [];
  requests = [];
  lastFile = -1;
  #inEffect = 0;
  #hasFailed = false;

  constructor(rig, { seed, faults }) {
    Object.assign(this, { rig, seed, faults, reader: new Reader(rig) });
    rig.intercept = (asked, process) => this.#intercept(asked, process);
  }

  #intercept(asked, process) {
    this.requests.push(
      `${new Date().toISOString()} ${process.command} ${process.child.pid} ${asked.method} ${asked.url}`,
    );
    for (const trap of this.traps) {
      const fault = trap(asked, process);
      if (fault) return fault;
    }
    return undefined;
  }

  get #goesOn() {
    return this.strikes.length < this.faults && !this.#hasFailed;
  }

  /** Gives the runs, or throws if a promise is broken. */
  async play() {
    this.crew = await Crew.start(this.rig);
    await deliver(this.rig, ++this.lastFile);
    for (const job of JOBS) await this.crew.client.submit(job);
    await this.crew.client.pause('days');
    await this.#backfill();
    const random = randomFrom(this.seed * 7919);
    const players = Array.from({ length: AT_ONCE[this.rig.kind] }, () =>
      this.#repeat(() => this.#playFault(random), 0),
    );
    const others = [this.#repeat(() => this.#feed(), FEED_MILLIS), this.#repeat(() => this.#watch(), READ_MILLIS)];
    const failure = (await Promise.allSettled([...players, ...others])).find(({ reason }) => reason);
    if (failure) throw failure.reason;
    return verifyEnding(this);
  }

  async #repeat(step, restMillis) {
    try {
      while (this.#goesOn) {
        await step();
        await sleep(restMillis);
      }
    } catch (error) {
      this.#hasFailed = true;
      throw error;
    }
  }

  /** The seed decides the faults and their order. What each one meets depends on the machine's timing. */
  async #playFault(random) {
    const has = { nothing: true, s3: this.rig.kind !== 'folder', redis: this.rig.kind === 'cluster' };
    const lots = FAULTS.filter(({ needs }) => has[needs]).flatMap((fault) => Array(fault.weight).fill(fault));
    const { name, play } = pick(random, lots);
    let hasStruck = false;
    await play(this, randomFrom(random(2 ** 32)), (what = '', at = Date.now()) => {
      this.strikes.push({ name, what, at, overlaps: this.#inEffect > 0 });
      this.#inEffect++;
      hasStruck = true;
    });
    if (hasStruck) this.#inEffect--;
  }

  #backfill() {
    const day = { from: dayOf(this.lastFile), before: dayOf(this.lastFile + 1) };
    return until('a backfill', () => this.crew.client.backfill('days', day), PATIENCE_MILLIS);
  }

  async #feed() {
    const queued = await this.crew.client.runs({ status: 'queued' }).catch(() => undefined);
    if (queued?.runs.length > MOST_QUEUED) return;
    await deliver(this.rig, ++this.lastFile);
    await this.#backfill();
    if (this.lastFile % FILES_PER_RETRY === 0) await retryFailures(this.crew.client).catch(() => {});
  }

  async #watch() {
    this.crew.assertAlive();
    await this.reader.round();
  }
}
