import { NULL_IN_FOLDER, partitionValueOf, UNSAFE_IN_FOLDER } from '../../jobs/records/partition-values.ts';
import type { Part, PartitionValues } from '../../jobs/records/version.ts';
import { digestOf } from './digest.ts';

/** The longest name on a disk, and what a part's folders may take of the 1,024 bytes of a key on S3. */
const MOST_NAME_BYTES = 255;
const MOST_PATH_BYTES = 768;
const DIGEST_LENGTH = 16;

const percentEncoded = (text: string) => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

export const percentDecoded = (text: string): string =>
  text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());

/** Letters outside ASCII stay as they are, because Spark does not decode escapes as UTF-8. */
function escaped(value: string | null): string {
  if (value === null) return NULL_IN_FOLDER;
  // Some releases of DuckDB take the word for null, too.
  const looksNull = value === NULL_IN_FOLDER || value.toLowerCase() === 'null';
  return looksNull ? value.replace(/^./, percentEncoded) : value.replace(UNSAFE_IN_FOLDER, percentEncoded);
}

/** As much of the value as fits, and a digest of all of it. */
function shortened(value: string, bytes: number): string {
  const ending = `~${digestOf(value).slice(0, DIGEST_LENGTH)}`;
  let start = '';
  for (const letter of value) {
    const longer = start + escaped(letter);
    if (Buffer.byteLength(longer + ending) > bytes) break;
    start = longer;
  }
  return start + ending;
}

/** The disks of macOS and Windows take names that are equal in this form for one. */
const folded = (path: string) => path.normalize('NFD').toLowerCase().toUpperCase();

/** Names the `key=value` folders of a dataset, so that each value has one of its own on any disk. */
export class PartitionFolders {
  readonly #columns: string[];
  /** By the folder above and the value. */
  readonly #paths = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** The values of the `held` parts keep their folders. */
  constructor(columns: string[], held: Part[]) {
    this.#columns = columns;
    for (const part of held) this.#adopt(part);
  }

  #adopt({ name, partitionValues }: Part): void {
    const folders = name.split('/').slice(0, -1);
    let above = '';
    for (const [depth, column] of this.#columns.entries()) {
      const value = partitionValueOf(partitionValues, column);
      if (value === undefined || !folders[depth]?.startsWith(`${column}=`)) return;
      above = this.#take(above, value, `${above}${folders[depth]}/`);
    }
  }

  #take(above: string, value: string | null, path: string): string {
    this.#paths.set(JSON.stringify([above, value]), path);
    this.#taken.add(folded(path));
    return path;
  }

  /** The path from the dataset's folder, with a slash at its end. */
  pathOf(values: PartitionValues): string {
    let above = '';
    for (const column of this.#columns) {
      const value = values[column] ?? null;
      above = this.#paths.get(JSON.stringify([above, value])) ?? this.#newPath(above, column, value);
    }
    return above;
  }

  #newPath(above: string, column: string, value: string | null): string {
    const pathWith = (text: string) => `${above}${column}=${text}/`;
    if (value === null) return this.#take(above, value, pathWith(NULL_IN_FOLDER));
    const most = Math.min(MOST_NAME_BYTES, MOST_PATH_BYTES / this.#columns.length);
    const room = most - Buffer.byteLength(`${column}=`);
    const isFree = (text: string) =>
      Buffer.byteLength(text) <= room && !this.#taken.has(folded(pathWith(text))) && folded(text) !== NULL_IN_FOLDER;
    const text = [escaped(value), percentEncoded(value)].find(isFree) ?? shortened(value, room);
    return this.#take(above, value, pathWith(text));
  }
}
