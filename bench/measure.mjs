import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The most memory that a process has held, in MB. Only Linux says. */
function peakMemory(pid) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1000;
  } catch {
    return 0;
  }
}

/** Times a whole process, and the flush to disk of what it wrote. */
export async function measure([command, ...args], env = {}) {
  execFileSync('sync');
  const start = performance.now();
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  let [memory, said] = [0, ''];
  child.stderr.on('data', (text) => {
    said += text;
  });
  const watch = setInterval(() => {
    memory = Math.max(memory, peakMemory(child.pid));
  }, 25);
  const [code, signal] = await once(child, 'close');
  clearInterval(watch);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${signal ?? code}: ${said.trim()}`);
  execFileSync('sync');
  return { seconds: (performance.now() - start) / 1000, memory };
}

const secondsOf = (runs) => runs.map((run) => run.seconds);

function figures(runs, bytes) {
  const seconds = secondsOf(runs);
  const memory = Math.max(...runs.map((run) => run.memory ?? 0));
  return [
    `${median(seconds).toFixed(2).padStart(7)} s`,
    `(${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)})`,
    memory && `${memory.toFixed(0)} MB memory`,
    bytes && `${(bytes / 1e6).toFixed(2)} MB output`,
  ].filter(Boolean);
}

/** `details` may give a contestant's failure, the size of its output, and whom to compare its time with. */
export function report(title, results, details = {}) {
  const time = (name) => median(secondsOf(results[name]));
  const finished = (name) => results[name] && !details[name]?.failure;
  console.log(`\n${title}`);
  for (const [name, runs] of Object.entries(results)) {
    const { failure, bytes, against = [] } = details[name] ?? {};
    const ratios = against
      .filter((other) => other !== name && finished(other))
      .map((other) => `${(time(name) / time(other)).toFixed(2)} of ${other}`);
    const cells = failure ? [`FAILED: ${failure}`] : [...figures(runs, bytes), ...ratios];
    console.log(`  ${name.padEnd(30)} ${cells.join('  ')}`);
  }
}

export async function millisOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
