import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../jobs/client.ts';
import type { RunPage, RunQuery } from '../../jobs/records/run-query.ts';
import type { Permissions } from '../../jobs/records/run-record.ts';
import { shellWord } from '../../jobs/wording.ts';
import { type JsonFlag, present, print, tell } from '../terminal/output.ts';
import { progressBar } from '../terminal/progress-bar.ts';
import { runDetail, runTable } from '../terminal/run-report.ts';
import { table, timeInWords } from '../terminal/table.ts';
import { connect, follow, type WaitFlags } from './remote.ts';

const WATCH_MILLIS = 1000;
const LARGEST_PAGE = 1000;

async function pages(client: Client, { limit = 20, ...query }: RunQuery): Promise<RunPage> {
  const page = await client.runs({ ...query, limit: Math.min(limit, LARGEST_PAGE) });
  if (limit <= LARGEST_PAGE || !page.next) return page;
  const rest = await pages(client, { ...query, cursor: page.next, limit: limit - LARGEST_PAGE });
  return { runs: [...page.runs, ...rest.runs], next: rest.next };
}

export async function list({ json, watch, ...query }: JsonFlag & RunQuery & { watch?: boolean }): Promise<void> {
  const client = await connect();
  for (let shown = ''; process.stdout.writable; await sleep(WATCH_MILLIS)) {
    const { runs, next } = await pages(client, query);
    if (!watch) {
      present(runs, { json }, runTable);
      if (next && !json) tell(`There are older runs: --cursor ${shellWord(next)}`);
      return;
    }
    const text = json ? JSON.stringify(runs) : runTable(runs);
    if (text === shown) continue;
    if (!json) console.clear();
    print(text);
    shown = text;
  }
}

export async function show(id: string, flags: JsonFlag & { watch?: boolean }): Promise<void> {
  const client = await connect();
  const bar = progressBar();
  present(
    await (flags.watch ? client.wait(id, { seen: bar.show }).finally(bar.close) : client.run(id)),
    flags,
    runDetail,
  );
}

export async function logs(id: string, flags: JsonFlag): Promise<void> {
  const entries = await (await connect()).logs(id);
  present(
    entries,
    flags,
    () =>
      entries
        .map(({ time, level, task, message }) => `${time} ${level.padEnd(5)} ${task ? `[${task}] ` : ''}${message}`)
        .join('\n') || 'The run has not started.',
  );
}

export async function cancel(id: string, flags: JsonFlag): Promise<void> {
  present(await (await connect()).cancel(id), flags, () => `Run ${id} is cancelled. It published nothing.`);
}

export async function retry(id: string, { allowMissing, force, ...flags }: WaitFlags & Permissions): Promise<void> {
  const client = await connect();
  await follow(client, await client.retry(id, { allowMissing, force }), flags);
}

export async function workers(flags: JsonFlag): Promise<void> {
  const alive = await (await connect()).workers();
  const rows = alive.map(({ id, cores, startedAt, runs, tasks }) => [
    id,
    cores,
    timeInWords(startedAt),
    runs.length,
    tasks.map((task) => `${task.run} ${task.id}`).join(', '),
  ]);
  present(alive, flags, () =>
    rows.length > 0
      ? table(['worker', 'cores', 'since', 'runs', 'tasks'], rows)
      : 'No worker is alive. Start one with "unionyard worker".',
  );
}
