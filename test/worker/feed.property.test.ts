import { mkdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bench, OUT } from '../support/in-process.ts';

/** A drop folder and a job, beside the plain account of what the dataset must hold. */
class Feed {
  bench = new Bench();
  job = {
    name: 'feed',
    sources: [{ path: 'drop', exclude: ['note'] }],
    errorsInto: 'w/c/bad',
    target: { mode: 'append' },
  };
  /** Each file: its `path` and `rows`, the `delivery` that holds them, and whether it has been `corrected` since. */
  files = [];
  deliveries = [];
  serial = 0;

  row = (amount = this.serial * 3) => `${++this.serial},${amount}`;

  save({ path, rows }) {
    const text = `id,amount,note\n${rows.map((row) => `${row},n\n`).join('')}`;
    this.bench.write({ [path]: path.endsWith('.gz') ? gzipSync(text) : text });
  }

  add(rows, path) {
    this.files.push({ path, rows });
    this.save({ path, rows });
  }

  move(file, path) {
    mkdirSync(dirname(this.bench.path(path)), { recursive: true });
    renameSync(this.bench.path(file.path), this.bench.path(path));
    file.path = path;
  }

  /** The run is refused exactly when a file was corrected and the job does not say what that means. */
  get isBlocked() {
    return !this.job.target.changedFiles && this.files.some((file) => file.corrected);
  }

  account() {
    for (const file of this.files) {
      if (!file.delivery || (file.corrected && this.job.target.changedFiles === 'add')) {
        file.delivery = {};
        this.deliveries.push(file.delivery);
      }
      file.delivery.rows = file.rows;
      file.corrected = false;
    }
  }

  get rows() {
    return this.deliveries.flatMap(({ rows }) => rows.filter((row) => !row.endsWith('tbd'))).sort();
  }
}

const isAppended = (file) => file.delivery?.rows === file.rows;
const datedPath = (feed) => `drop/2026-01-${String(10 + (feed.serial++ % 18))}/${2000 + feed.serial}-01-01/stock.csv`;

function grow(feed, file, row) {
  file.rows = [...file.rows, row];
  feed.save(file);
}

const STEPS = {
  arrives: (feed) => feed.add([feed.row(), feed.row()], `drop/f${feed.serial}.csv`),
  'arrives under a date': (feed) => feed.add([feed.row()], datedPath(feed)),
  'arrives again for another date': (feed, file) =>
    file.path.includes('stock.csv') && feed.add([...file.rows], datedPath(feed)),
  grows: (feed, file) => grow(feed, file, feed.row()),
  'grows by a bad row': (feed, file) => file.delivery && grow(feed, file, feed.row('tbd')),
  'is corrected': (feed, file) => {
    file.rows = [feed.row(), ...file.rows.slice(1)];
    file.corrected = Boolean(file.delivery);
    feed.save(file);
  },
  'is touched': (feed, file) => utimesSync(feed.bench.path(file.path), ++feed.serial, feed.serial),
  'is moved': (feed, file) => !file.corrected && feed.move(file, `${dirname(file.path)}/done/${basename(file.path)}`),
  'is renamed': (feed, file) => isAppended(file) && feed.move(file, `${dirname(file.path)}/old-${basename(file.path)}`),
  'is compressed': (feed, file) => {
    if (file.path.endsWith('.gz') || file.corrected) return;
    rmSync(feed.bench.path(file.path));
    file.path += '.gz';
    feed.save(file);
  },
  'is archived': (feed, file) => {
    if (feed.files.length === 1) return;
    rmSync(feed.bench.path(file.path));
    feed.files = feed.files.filter((other) => other !== file);
  },
  'job is renamed': (feed) => {
    feed.job.name = `feed-${++feed.serial}`;
  },
  'job says what a change means': (feed, _, choice) => {
    feed.job.target.changedFiles = ['replace', 'add', undefined][choice % 3];
  },
  'job names a format': (feed, _, choice) => {
    feed.job.target.format = ['csv', 'parquet', undefined][choice % 3];
  },
  'job declares a type': (feed, _, choice) => {
    feed.job.types = [{ id: 'text' }, { id: 'integer' }, { amount: 'integer' }, undefined][choice % 4];
  },
};

test("through a feed's life the dataset holds what was delivered, or the run fails and changes nothing", async () => {
  const outcomes = { succeeded: 0, failed: 0 };
  const check = async (steps) => {
    const feed = new Feed();
    for (const [name, choice] of [['arrives', 0], ...steps]) {
      STEPS[name](feed, feed.files[choice % feed.files.length], choice);
      const before = (await feed.bench.catalog.current(OUT))?.number;
      const run = await feed.bench.run(feed.job);
      outcomes[run.status]++;
      if (feed.isBlocked) {
        expect([run.error?.code, (await feed.bench.catalog.current(OUT)).number], name).toEqual(['refused', before]);
      } else {
        expect(run.error, name).toBeNull();
        feed.account();
      }
      expect((await feed.bench.rows()).map(String).sort(), name).toEqual(feed.rows);
    }
  };
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(11));
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), check), {
    seed: 2026,
    numRuns: Number(process.env.RUNS ?? 8),
    endOnFailure: true,
  });
  expect([outcomes.succeeded > 100, outcomes.failed > 0]).toEqual([true, true]);
});
