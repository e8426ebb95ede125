import { symlink } from 'node:fs/promises';
import pLimit from 'p-limit';
import { writeLocal } from '../../infra/store/local-file.ts';
import { isRemote } from '../../infra/store/location.ts';
import { changedUnderfoot, isSameFile, type Pinned, type Store } from '../../infra/store/store.ts';
import type { Form, Proof } from '../../jobs/csv/proof.ts';
import { readsOf } from '../../jobs/mapping/flow.ts';
import { formsOf } from '../engine/scan-sql.ts';
import { bodyOf } from '../inputs/csv-records.ts';
import { whereNow } from '../inputs/inspect.ts';
import type { CsvFormat } from '../inputs/inspection.ts';
import { copySparsely } from '../parquet/assemble.ts';
import { chunkPlaces, type Footer, readFooter } from '../parquet/footer.ts';
import { checkSums } from '../parquet/page-checks.ts';
import { proveCsv } from './prove-csv.ts';
import { type Bucket, bucketsIn, type FileStream, fileStreams, type Piece, type Task } from './task.ts';

/** A piece as a local file. A CSV file starts with one line that is no row; the rows start at byte `body`. */
export interface Local {
  path: string;
  body: number;
  /** Its size, where that is known without asking. */
  bytes?: number | undefined;
  /** Without it, the engine's own reader cannot be trusted with a CSV file. */
  proof?: Proof | undefined;
}

export interface Fetched {
  pieces: Map<Piece, Local>;
  buckets: Map<Bucket, string>;
  /** Local files that the engine reads where they lie, through links with names of ours. */
  linked: Pinned[];
}

export async function fetchInputs(task: Task, store: Store, folder: string, signal: AbortSignal): Promise<Fetched> {
  const fetched: Fetched = { pieces: new Map(), buckets: new Map(), linked: [] };
  const formsByLikeness = new Map(
    fileStreams(task.streams).map((stream) => [stream, new Map<string, Map<number, Form>>()]),
  );
  let made = 0;
  const link = async (file: Pinned, path: string) => {
    await symlink(file.location, path);
    fetched.linked.push(file);
  };

  const fetchPiece = async (piece: Piece, stream: FileStream): Promise<Local> => {
    const path = `${folder}/in-${made++}`;
    const { format } = piece.file;
    if (format.kind === 'rows') return { path, body: 0 };
    const file = await whereNow(store, piece.file);
    if (format.kind === 'parquet') {
      const { footer, leaves } = await partToRead(store, file, piece, stream);
      if (piece.groups?.all && !isRemote(file.location)) await link(file, path);
      else await copySparsely(store, file, footer, leaves, path, signal);
      // A file that changes under the check is not damaged. A preview reads too little to be worth one.
      if (!piece.take)
        await checkSums(path, file.label, footer, leaves, signal).catch(async (error) => {
          await checkUnchanged(store, [file]);
          throw error;
        });
      return { path, body: 0 };
    }
    const { layout } = format;
    const asItIs =
      !isRemote(file.location) &&
      !piece.range &&
      !format.compression &&
      format.encoding === 'utf-8' &&
      layout.plainHeader;
    const header = Buffer.from(layout.names.map(() => 'h').join(layout.delimiter) + layout.newline);
    async function* staged(csv: CsvFormat) {
      yield header;
      yield* piece.range ? store.read(file, piece.range, signal) : bodyOf(store, { ...file, format: csv }, signal);
    }
    await (asItIs ? link(file, path) : writeLocal(path, staged(format), { signal }));
    const body = asItIs ? format.bom + format.firstByte : header.length;
    const forms = formsByLikeness.get(stream)?.get(file.likeness) ?? formsOf(stream.projection, piece.slots);
    formsByLikeness.get(stream)?.set(file.likeness, forms);
    const proof = await proveCsv(path, body, layout, forms, signal).catch((error) =>
      Promise.reject(error.code === 'ENOENT' ? changedUnderfoot(file.location) : error),
    );
    return {
      path,
      body,
      proof,
      bytes: !format.compression && format.encoding === 'utf-8' ? header.length + file.size : undefined,
    };
  };

  const limit = pLimit(8);
  const pieces = fileStreams(task.streams).flatMap((stream) =>
    stream.pieces.map((piece) => limit(async () => fetched.pieces.set(piece, await fetchPiece(piece, stream)))),
  );
  const buckets = bucketsIn(task.streams).map((bucket) =>
    limit(async () => {
      const path = `${folder}/in-${made++}`;
      await (isRemote(bucket.location)
        ? writeLocal(path, store.read(bucket, undefined, signal), { signal })
        : link(bucket, path));
      fetched.buckets.set(bucket, path);
    }),
  );
  // All are awaited, so that none still writes when the scratch folder is removed.
  const failed = (await Promise.allSettled([...pieces, ...buckets])).find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
  return fetched;
}

/** Only the piece's row groups, and of those only the columns that are read. */
async function partToRead(
  store: Store,
  file: Piece['file'],
  { groups, slots }: Piece,
  stream: FileStream,
): Promise<{ footer: Footer; leaves: number[] }> {
  const footer = await readFooter(store, file, file.label);
  const places = chunkPlaces(footer.columns);
  const wanted = readsOf(stream.projection).flatMap(({ column }) => {
    const slot = slots[column];
    return slot?.kind === 'typed' ? (places[slot.at] ?? []) : [];
  });
  // With no column to read, the engine still reads the first to count the rows.
  const leaves = wanted.length > 0 ? [...new Set(wanted)] : (places[0] ?? []);
  return { footer: { ...footer, groups: footer.groups.slice(groups?.from, groups?.before) }, leaves };
}

export async function checkUnchanged(store: Store, files: Pinned[]): Promise<void> {
  // On S3 every read already names the version that it wants.
  await pLimit(16).map(
    files.filter((file) => !isRemote(file.location)),
    async (file) => {
      if (!isSameFile(file, await store.stat(file.location))) throw changedUnderfoot(file.location);
    },
  );
}
