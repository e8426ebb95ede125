import { byText, groupBy, most } from '../../jobs/collections.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';
import { nameOf } from '../store/location.ts';
import { getJson, type Store } from '../store/store.ts';
import { type Action, commitFile, lastCheckpointFile, logOf, pathOf, stemOf } from './actions.ts';
import { parseAction } from './parse-actions.ts';
import { Snapshot } from './snapshot.ts';

const COMMIT = /^\d{20}\.json$/;
/** In one file, or in several that each give their place and how many there are. */
const CHECKPOINT = /^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$/;
const V2_CHECKPOINT = /^\d{20}\.checkpoint\.[0-9a-f-]{36}\./;
const COMMITS_AT_ONCE = 16;

/** The commit that a file of the log belongs to. */
export const commitOfName = (name: string): number => Number(name.slice(0, 20));

export const damagedLog = (table: string, why: string): UnionyardError =>
  new UnionyardError(
    'bad_data',
    diagnostic(
      'delta_log_damaged',
      `${table} is a Delta table whose log cannot be read: ${why}. Put ${logOf(table)} back from a copy.`,
      { file: table },
    ),
  );

export const lackedFeatures = (table: string, features: string): UnionyardError =>
  new UnionyardError(
    'refused',
    diagnostic(
      'delta_feature_unknown',
      `${table} is a Delta table that uses ${features}, which Unionyard cannot read. Drop that from the table, or export its rows to plain Parquet files in another folder.`,
      { file: table },
    ),
  );

/** A table as it is now. Where there is none, the snapshot is empty. */
export async function readSnapshot(store: Store, table: string): Promise<Snapshot> {
  const { names, checkpoint } = await recentFiles(store, table);
  const snapshot = new Snapshot();
  for (const name of checkpoint) snapshot.apply(commitOfName(name), await readCheckpoint(store, table, name));
  snapshot.checkpointed = Math.max(0, snapshot.commit);

  const commits = names.filter((name) => COMMIT.test(name));
  const last = commits.length > 0 ? most(commits, commitOfName) : snapshot.commit;
  for await (const { commit, actions } of readCommits(store, table, snapshot.commit, last)) {
    if (!actions && names.some((name) => V2_CHECKPOINT.test(name))) throw lackedFeatures(table, 'v2Checkpoint');
    if (!actions) throw damagedLog(table, `${nameOf(commitFile(table, commit))} is missing`);
    snapshot.apply(commit, actions);
  }
  if (last >= 0 && !snapshot.exists) throw damagedLog(table, 'it lacks its protocol or its metaData');
  return snapshot;
}

/** The commits that follow `after`, up to `last`. One that is no longer in the log has no actions. */
export async function* readCommits(
  store: Store,
  table: string,
  after: number,
  last: number,
): AsyncGenerator<{ commit: number; actions: Action[] | undefined }> {
  for (let first = after + 1; first <= last; first += COMMITS_AT_ONCE) {
    const numbers = Array.from({ length: Math.min(COMMITS_AT_ONCE, last - first + 1) }, (_, at) => first + at);
    const reading = numbers.map(async (commit) => ({ commit, actions: await readCommit(store, table, commit) }));
    yield* await Promise.all(reading);
  }
}

export const readCommit = (store: Store, table: string, commit: number): Promise<Action[] | undefined> =>
  readActions(store, table, commitFile(table, commit), parseCommit);

function parseCommit(bytes: Buffer): Action[] {
  const lines = bytes.toString().split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => parseAction(JSON.parse(line)));
}

async function readCheckpoint(store: Store, table: string, name: string): Promise<Action[]> {
  const { parseCheckpoint } = await import('./checkpoints.ts');
  const actions = await readActions(store, table, `${logOf(table)}/${name}`, parseCheckpoint);
  if (!actions)
    throw new UnionyardError('input_changed', `The log of ${table} was cleaned up while it was being read.`);
  return actions;
}

async function readActions(
  store: Store,
  table: string,
  location: string,
  parse: (bytes: Buffer) => Action[] | Promise<Action[]>,
): Promise<Action[] | undefined> {
  const bytes = await store.get(location);
  if (!bytes) return undefined;
  try {
    const actions = await parse(bytes);
    // A path that is no URI fails here, where the file can be named.
    for (const file of actions.flatMap(({ add, remove }) => add ?? remove ?? [])) pathOf(file);
    return actions;
  } catch (error) {
    // The words of a JSON error quote the file, which may be a link to one that is out of reach.
    const why = error instanceof SyntaxError ? 'it is not JSON' : explain(error).message;
    throw damagedLog(table, `${nameOf(location)} is damaged (${why})`);
  }
}

/** The log's files from its newest checkpoint on, at least. `_last_checkpoint` says where to start, and only saves time. */
async function recentFiles(store: Store, table: string): Promise<{ names: string[]; checkpoint: string[] }> {
  const noted = await getJson<{ version: number }>(store, lastCheckpointFile(table)).catch(() => undefined);
  const start = noted && Number.isSafeInteger(noted.version) ? noted.version : 0;
  const recent = await namesFrom(store, table, start);
  const names = start > 0 && newestCheckpoint(recent).length === 0 ? await namesFrom(store, table, 0) : recent;
  return { names, checkpoint: newestCheckpoint(names) };
}

async function namesFrom(store: Store, table: string, commit: number): Promise<string[]> {
  const pages: string[][] = [];
  for (let after = stemOf(table, commit); ; ) {
    const page = (await store.namesAfter(after)).sort(byText);
    pages.push(page);
    // Names that start with a digit sort before all others that matter.
    if (!/^\d/.test(page.at(-1) ?? '')) return pages.flat();
    after = `${logOf(table)}/${page.at(-1)}`;
  }
}

/** The files of the newest checkpoint that has all of them. */
export function newestCheckpoint(names: string[]): string[] {
  const piecesOf = (name: string) => Number(CHECKPOINT.exec(name)?.[2] ?? 1);
  const files = names.filter((name) => CHECKPOINT.test(name)).sort(byText);
  const checkpoints = groupBy(files, (name) => `${commitOfName(name)} ${piecesOf(name)}`);
  return [...checkpoints.values()].findLast((pieces) => pieces.length === piecesOf(pieces[0])) ?? [];
}
