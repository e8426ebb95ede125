import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Bench, TARGET } from '../support/in-process.ts';
import { until } from '../support/servers.mjs';
import { BIN } from '../support/yard.mjs';
import { zipOf } from '../support/zip.ts';

const FILES = { 'a.csv': 'id\n1\n', 'b.gz': gzipSync('id\n2\n'), 'c.zip': zipOf({ 'c.csv': 'id\n3\n' }) };

/** Runs a line of bash, in which `unionyard` is the built command. */
async function shell(yard, line) {
  const script = `unionyard() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`;
  const child = spawn('bash', ['-c', script], { cwd: yard.folder, env: yard.env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

test('union reads standard input and pipes of any format beside files, and leaves nothing behind', async () => {
  const yard = await new Bench(FILES).parquet('d.parquet', 'SELECT 4 AS id');
  const { stdout, stderr } = await shell(
    yard,
    `mkfifo feed; cat d.parquet > feed & exec 7< <(cat b.gz)
    cat c.zip | unionyard union a.csv /dev/fd/7 - feed --source-column from --file-column file`,
  );
  expect([stderr, stdout]).toEqual([
    '',
    'from,id,file\na,1,a.csv\npipe-7,2,/dev/fd/7\nstdin,3,standard input/c.csv\nfeed,4,feed\n',
  ]);
  expect(yard.files('scratch')).toEqual([]);
});

test.each([
  ['a last line without its end', "printf 'id\\n1' | unionyard union /dev/stdin", 'id\n1\n'],
  ['a file as standard input', 'unionyard union - < b.gz', 'id\n2\n'],
  ['what the shell substitutes', 'unionyard union <(cat a.csv) <(cat c.zip)', 'id\n1\n3\n'],
  [
    'pipes that one program fills, last to first',
    'mkfifo p{1..6}; for n in {6..1}; do printf "id\\n$n\\n" > p$n; done & unionyard union p{1..6}',
    'id\n1\n2\n3\n4\n5\n6\n',
  ],
])('union reads %s', async (_, line, stdout) => {
  expect(await shell(new Bench(FILES), line)).toEqual({ code: 0, stdout, stderr: '' });
});

test.each([
  ['head -c 15 b.gz | unionyard union -', /standard input is cut off or damaged/],
  ['head -c 50 c.zip | unionyard union -', /standard input is cut off or damaged/],
  ["printf 'a,b\\n1,2\\n3,4,5\\n' | unionyard union -", /standard input.* line 3/],
  ['cat a.csv | unionyard union - /dev/stdin', /A pipe can be read only once/],
  ['true | unionyard datasets import w/c/in -', /Nothing came from standard input/],
  ['unionyard datasets import w/c/in a.csv b.gz --as x.csv', /--as names one file, and there are 2/],
])('%s fails, and says why', async (line, message) => {
  const { code, stdout, stderr } = await shell(new Bench(FILES), line);
  expect([code > 0, stdout, stderr]).toEqual([true, '', expect.stringMatching(message)]);
});

test('an import names what is piped in by its content, or as it is told', async () => {
  const yard = new Bench(FILES);
  const { code, stderr } = await shell(
    yard,
    `set -e; for file in a.csv b.gz c.zip; do cat $file | unionyard datasets import w/c/in -; done
    unionyard datasets import w/c/in <(printf 'id\\n4\\n') --as z/march.csv`,
  );
  expect([code, stderr]).toEqual([0, '']);
  expect(yard.files('store/w/c/in')).toEqual(['stdin.csv', 'stdin.csv.gz', 'stdin.zip', 'z/march.csv']);
  expect(readFileSync(yard.path('store/w/c/in/stdin.zip'))).toEqual(FILES['c.zip']);
  expect(await yard.rows('w/c/in')).toEqual([['1'], ['2'], ['3'], ['4']]);
});

test('SIGTERM ends the wait for a pipe', async () => {
  const yard = new Bench();
  await shell(yard, 'mkfifo feed');
  const { child, ended } = yard.spawn(['union', 'feed']);
  await until('the wait', () => yard.files('scratch').length > 0);
  child.kill('SIGTERM');
  expect((await ended).stderr).toMatch(/Interrupted/);
  expect(yard.files('scratch')).toEqual([]);
});

test('a job cannot read a pipe, and a server says so', async () => {
  const yard = new Bench({ 'in/a.csv': FILES['a.csv'] });
  await shell(yard, 'mkfifo in/feed.csv');
  const paths = ['-', '/dev/stdin', 'in/feed.csv'];
  yard.write({ 'job.json': { sources: paths.map((path) => ({ path, optional: true })), target: TARGET } });
  await yard.start('serve');
  const { code, stderr } = await yard.cli('submit', 'job.json');
  expect(code).toBeGreaterThan(0);
  expect(stderr.match(/which a job cannot read/g)).toHaveLength(3);
});
