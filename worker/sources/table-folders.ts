import { LOG_FOLDER } from '../../infra/delta/actions.ts';
import { isRemote, isWithin, nameOf } from '../../infra/store/location.ts';
import type { Store } from '../../infra/store/store.ts';
import { unique } from '../../jobs/collections.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';
import { filesOfDeltaTable } from './delta-tables.ts';
import type { CheckReach } from './reach.ts';
import type { Found } from './resolved-file.ts';

const DELTA = { table: 'a Delta table', log: LOG_FOLDER, proof: /./ };

/** The folder in which each table format keeps its log, and the files that prove it to be one. */
const FORMATS = [
  DELTA,
  { table: 'a Hudi table', log: '.hoodie', proof: /./ },
  { table: 'an Iceberg table', log: 'metadata', proof: /^(v\d+|\d{5,6}-.+)(\.gz)?\.metadata\.json(\.gz)?$/ },
];
type TableFormat = (typeof FORMATS)[number];

/** None of these formats keeps its rows in such files, so a feed of CSV is never slowed by a search for a log. */
const TEXT_FILE = /\.(csv|tsv|txt|psv|tab)(\.(gz|zst))?$/i;

/** The folders that hold a location, up to the bucket or to just below the root of the disk. */
function foldersAbove(location: string): string[] {
  const segments = location.split('/');
  const top = isRemote(location) ? 3 : 2;
  return segments.map((_, length) => segments.slice(0, length).join('/')).slice(top);
}

/** The kind of table that these paths, which are all that an archive holds, belong to. */
export function tableAmong(paths: string[]): string | undefined {
  if (paths.every((path) => TEXT_FILE.test(path))) return undefined;
  const isProof = (path: string, { log, proof }: TableFormat) =>
    path.split('/').at(-2) === log && proof.test(nameOf(path));
  return FORMATS.find((format) => paths.some((path) => isProof(path, format)))?.table;
}

export interface Search {
  /** The file or folder that was looked at. */
  base: string;
  files: string[];
  /** The folders that its listing came across, which therefore need no request to find. */
  folders: Set<string>;
}

/** The Delta tables that a search has come across, and their current files within its base. */
export interface TableFiles {
  folders: string[];
  files: Found[];
  /** The base as those files spell it. */
  base: string;
}

/** Finds tables whose log says which of their files count. It remembers what it has seen, so it serves one run only. */
export class TableFolders {
  readonly #store: Store;
  readonly #logs = new Map<string, Promise<boolean>>();
  /** Each table is read once, so that all sources see the same commit. */
  readonly #files = new Map<string, Promise<Found[]>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Fails if one of the files belongs to a table of another format. `guard` sees a folder before it is named or read. */
  async find({ base, files, folders }: Search, guard: CheckReach): Promise<TableFiles> {
    const suspects = files.filter((file) => !TEXT_FILE.test(file));
    if (suspects.length === 0) return { folders: [], files: [], base };
    const realBase = await this.#store.realLocation(base);
    const above = foldersAbove(realBase);
    const candidates = FORMATS.flatMap((format) => {
      const below = [...folders]
        .filter((folder) => nameOf(folder) === format.log)
        .map((log) => log.slice(0, log.lastIndexOf('/')))
        .filter((folder) => suspects.some((file) => file.startsWith(`${folder}/`)));
      return [...above, ...below].map((folder) => ({ folder, format }));
    });
    const areTables = await Promise.all(candidates.map(({ folder, format }) => this.#isTable(folder, format)));
    const tables = candidates.filter((_, at) => areTables[at]);
    const deltas = tables.filter(({ format }) => format === DELTA).map(({ folder }) => folder);
    // A Delta table may keep the log of another format too, for other readers.
    const other = tables.find(({ folder }) => !deltas.includes(folder));
    if (other) {
      if (!above.includes(other.folder)) await guard(other.folder);
      throw new UnionyardError(
        'refused',
        `${other.folder} is ${other.format.table}, which Unionyard cannot read: its files also hold rows that were since changed or deleted. Export the table to plain Parquet files in another folder, and read those.`,
      );
    }

    const around = deltas.findLast((folder) => above.includes(folder));
    if (!around || deltas.includes(base)) {
      const within = deltas.filter((folder) => isWithin(folder, base));
      const current = await Promise.all(unique(within).map((folder) => this.#filesOf(folder, guard)));
      return { folders: within, files: current.flat(), base };
    }
    // The base lies inside a table, and may be a link that leads there.
    const inside = (await this.#filesOf(around, guard)).filter(({ location }) => isWithin(location, realBase));
    return { folders: [base], files: inside, base: realBase };
  }

  #filesOf(folder: string, guard: CheckReach): Promise<Found[]> {
    const files = this.#files.get(folder) ?? filesOfDeltaTable(this.#store, folder, guard);
    this.#files.set(folder, files);
    return files;
  }

  #isTable(folder: string, format: TableFormat): Promise<boolean> {
    const log = `${folder}/${format.log}`;
    const answer = this.#logs.get(log) ?? this.#holds(log, format.proof);
    this.#logs.set(log, answer);
    return answer;
  }

  async #holds(log: string, proof: RegExp): Promise<boolean> {
    try {
      // A Delta log may be long, and any of its files is proof.
      if (nameOf(log) === LOG_FOLDER) return (await this.#store.namesAfter(`${log}/0`)).length > 0;
      return (await this.#store.list(log, { depth: 1 })).some((entry) => proof.test(nameOf(entry.location)));
    } catch (error) {
      // Access is often granted to one folder, and not to those above it.
      if (explain(error).code === 'misconfigured') return false;
      throw error;
    }
  }
}
