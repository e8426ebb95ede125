import { isRemote, nameOf } from '../../infra/store/location.ts';
import type { Store } from '../../infra/store/store.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';

/** The folder in which each table format keeps its log, and the files that prove it to be one. */
const FORMATS = [
  { table: 'a Delta table', log: '_delta_log', proof: /./ },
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

export interface Search {
  /** The file or folder that was looked at. */
  base: string;
  files: string[];
  /** The folders that its listing came across, which therefore need no request to find. */
  folders: Set<string>;
}

/** Finds tables whose log says which of their files count. It remembers what it has seen, so it serves one run only. */
export class TableFolders {
  readonly #store: Store;
  readonly #logs = new Map<string, Promise<boolean>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Fails if one of the files belongs to such a table. `guard` sees a folder below the base before it is named. */
  async refuse({ base, files, folders }: Search, guard: (location: string) => Promise<void>): Promise<void> {
    const suspects = files.filter((file) => !TEXT_FILE.test(file));
    if (suspects.length === 0) return;
    const above = foldersAbove(await this.#store.realLocation(base));
    const candidates = FORMATS.flatMap((format) => {
      const below = [...folders]
        .filter((folder) => nameOf(folder) === format.log)
        .map((log) => log.slice(0, log.lastIndexOf('/')))
        .filter((folder) => suspects.some((file) => file.startsWith(`${folder}/`)));
      return [...above, ...below].map((folder) => ({ folder, format }));
    });
    const areTables = await Promise.all(candidates.map(({ folder, format }) => this.#isTable(folder, format)));
    const found = candidates[areTables.indexOf(true)];
    if (!found) return;
    if (!above.includes(found.folder)) await guard(found.folder);
    throw new UnionyardError(
      'refused',
      `${found.folder} is ${found.format.table}, which Unionyard cannot read: its files also hold rows that were since changed or deleted. Export the table to plain Parquet files in another folder, and read those.`,
    );
  }

  #isTable(folder: string, format: TableFormat): Promise<boolean> {
    const log = `${folder}/${format.log}`;
    const answer = this.#logs.get(log) ?? this.#holds(log, format.proof);
    this.#logs.set(log, answer);
    return answer;
  }

  async #holds(log: string, proof: RegExp): Promise<boolean> {
    try {
      return (await this.#store.list(log, { depth: 1 })).some((entry) => proof.test(nameOf(entry.location)));
    } catch (error) {
      // Access is often granted to one folder, and not to those above it.
      if (explain(error).code === 'misconfigured') return false;
      throw error;
    }
  }
}
