import { UnionyardError } from '../../jobs/errors.ts';
import type { Staged } from '../../jobs/records/version.ts';

export interface Pinned {
  location: string;
  size: number;
  /** Changes whenever the content may have. Empty for a file that is never rewritten. */
  stamp: string;
}

export interface Entry extends Pinned {
  modifiedAt: number;
}

/** `end` is not included. */
export interface ByteRange {
  start: number;
  end: number;
}

/** A local file that may be moved away, or a stream. */
export type Content = { file: string } | AsyncIterable<Uint8Array>;

export interface ListOptions {
  /** 1 lists only the folder itself. */
  depth?: number | undefined;
  /** More files than this are refused. By default it is the limit on input files. */
  limit?: number | undefined;
  skipFolder?: ((name: string) => boolean) | undefined;
  /** Told of each folder that the listing comes across, also one that it does not enter, perhaps more than once. */
  onFolder?: ((location: string) => void) | undefined;
}

/** Told that a write had to be sent again. S3 may still carry out the earlier try, even after later writes. */
export type Resent = (() => void) | undefined;

export interface WriteOptions {
  signal?: AbortSignal | undefined;
  /** The file is of use only to the run at hand, so it need not survive a power cut. */
  passing?: boolean | undefined;
  resent?: Resent;
}

export type Upload = Staged['upload'];

/** Files, in a folder or on S3. Every write is all or nothing. */
export interface Store {
  stat(location: string): Promise<Entry | undefined>;
  list(folder: string, options?: ListOptions): Promise<Entry[]>;
  folders(folder: string): Promise<string[]>;
  /** Names in the same folder that sort after this one's: as many as one request gives, and none only if there is none. */
  namesAfter(location: string): Promise<string[]>;
  /** Where the location leads, with every link followed. */
  realLocation(location: string): Promise<string>;

  /** Fails with `input_changed` if the file is no longer the one that was pinned. */
  read(file: Pinned, range?: ByteRange, signal?: AbortSignal): AsyncIterable<Buffer>;
  get(location: string): Promise<Buffer | undefined>;

  put(location: string, bytes: Buffer, resent?: Resent): Promise<void>;
  /** Writes only if nothing is there. True if these bytes are there afterwards. */
  create(location: string, bytes: Buffer): Promise<boolean>;
  write(location: string, content: Content, options?: WriteOptions): Promise<void>;
  /** False if there is nothing to copy. */
  copy(from: string, to: string, resent?: Resent): Promise<boolean>;
  /** The folders between the files and `tidyUpTo` go too, if that leaves them empty. */
  remove(locations: string[], tidyUpTo?: string, resent?: Resent): Promise<void>;
  removeFolder(folder: string): Promise<void>;

  /** Writes a file that nobody sees at `location` until it is revealed. `staging` keeps track of it. */
  stage(
    location: string,
    staging: string,
    content: Content,
    signal?: AbortSignal,
  ): Promise<{ bytes: number; upload: Upload }>;
  /** May be repeated. False if the file is neither staged nor there. */
  reveal(location: string, staging: string, upload: Upload): Promise<boolean>;
  /** Drops what is staged there and was not revealed. */
  discard(staging: string): Promise<void>;
  /** Fails unless `create` can be relied on in this folder. */
  checkExclusive(folder: string): Promise<void>;
}

export function changedUnderfoot(location: string): UnionyardError {
  return new UnionyardError('input_changed', `${location} was changed or removed while it was being read.`);
}

export const tooManyFiles = (folder: string, limit: number): UnionyardError =>
  new UnionyardError('limit', `${folder} holds more than ${limit} files, which is the limit.`);

export const isSameFile = (pinned: Pinned, now: Pinned | undefined): boolean =>
  now?.size === pinned.size && (!pinned.stamp || now.stamp === pinned.stamp);

export async function readBytes(store: Store, file: Pinned, range?: ByteRange): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of store.read(file, range)) chunks.push(chunk);
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
}

export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

export async function getJson<T>(store: Store, location: string): Promise<T | undefined> {
  const bytes = await store.get(location);
  return bytes && JSON.parse(bytes.toString());
}
