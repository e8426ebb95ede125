import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as s3 from '@aws-sdk/client-s3';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';
import { addressOf, nameOf } from './location.ts';
import { copySourceOf, S3Connection } from './s3-connection.ts';
import { explainS3, notDeleted } from './s3-errors.ts';
import { checkConditionalWrites } from './s3-exclusive.ts';
import { bareTag, checkedEnd, wrongRange } from './s3-range.ts';
import { inUploadParts, md5, PART_BYTES, Uploads } from './s3-upload.ts';
import {
  type ByteRange,
  type Content,
  changedUnderfoot,
  type Entry,
  getJson,
  jsonBytes,
  type ListOptions,
  type Pinned,
  type Resent,
  type Store,
  tooManyFiles,
  type Upload,
  type WriteOptions,
} from './store.ts';

const LARGEST_COPY = 5e9;
const COPY_REFUSED_STATUSES = [400, 403, 405, 500, 501];
const TRIES = 5;
/** The most that DeleteObjects takes. */
const KEYS_PER_DELETE = 1000;
/** For all the tries of one look together, so that whoever waits hears of a silent server in seconds. */
const promptly = () => ({ use: 'looking' as const, abortSignal: AbortSignal.timeout(10_000) });

export class S3Store implements Store {
  readonly #s3: S3Connection;
  readonly #uploads: Uploads;
  readonly #exclusive = new Set<string>();

  constructor(env: NodeJS.ProcessEnv) {
    this.#s3 = new S3Connection(env);
    this.#uploads = new Uploads(this.#s3);
  }

  async stat(location: string): Promise<Entry | undefined> {
    if (!addressOf(location).Key) return undefined;
    const head = await this.#s3.askUnless([404], location, new s3.HeadObjectCommand(addressOf(location)), promptly());
    // Some servers answer for a folder as if it were an empty object.
    if (!head || (!head.ContentLength && (await this.#page(location, { MaxKeys: 1 })).Contents?.length))
      return undefined;
    return {
      location,
      size: head.ContentLength ?? 0,
      stamp: bareTag(head.ETag),
      modifiedAt: head.LastModified?.getTime() ?? 0,
    };
  }

  #page(folder: string, options: Partial<s3.ListObjectsV2CommandInput>) {
    const { Bucket, Key } = addressOf(folder);
    const command = new s3.ListObjectsV2Command({ Bucket, Prefix: Key && `${Key}/`, ...options });
    return this.#s3.ask(folder, command, promptly());
  }

  async *#pages(folder: string, shallow: boolean, StartAfter?: string) {
    let ContinuationToken: string | undefined;
    do {
      const page = await this.#page(folder, { StartAfter, ContinuationToken, Delimiter: shallow ? '/' : undefined });
      yield page;
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
  }

  async list(
    folder: string,
    { depth = Infinity, limit = LIMITS.files, skipFolder, onFolder }: ListOptions = {},
  ): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const page of this.#pages(folder, depth === 1)) {
      for (const { Prefix = '' } of page.CommonPrefixes ?? []) onFolder?.(`${folder}/${nameOf(Prefix.slice(0, -1))}`);
      for (const { Key = '', Size = 0, ETag, LastModified } of page.Contents ?? []) {
        const location = `s3://${addressOf(folder).Bucket}/${Key}`;
        const between = location
          .slice(folder.length + 1)
          .split('/')
          .slice(0, -1);
        for (const at of between.keys()) onFolder?.([folder, ...between.slice(0, at + 1)].join('/'));
        if (Key.endsWith('/') || between.length >= depth || between.some((name) => skipFolder?.(name))) continue;
        entries.push({ location, size: Size, stamp: bareTag(ETag), modifiedAt: LastModified?.getTime() ?? 0 });
      }
      if (entries.length > limit) throw tooManyFiles(folder, limit);
    }
    return entries;
  }

  async folders(folder: string): Promise<string[]> {
    const names: string[] = [];
    for await (const page of this.#pages(folder, true))
      names.push(...(page.CommonPrefixes ?? []).map(({ Prefix = '' }) => nameOf(Prefix.slice(0, -1))));
    return names;
  }

  async namesAfter(location: string): Promise<string[]> {
    const folder = location.slice(0, location.lastIndexOf('/'));
    // A page may be empty although more follow, as in a bucket with many delete markers.
    for await (const { Contents = [] } of this.#pages(folder, true, addressOf(location).Key)) {
      if (Contents.length > 0) return Contents.map(({ Key = '' }) => nameOf(Key));
    }
    return [];
  }

  async realLocation(location: string): Promise<string> {
    return location;
  }

  async *read(
    file: Pinned,
    range: ByteRange = { start: 0, end: file.size },
    abortSignal?: AbortSignal,
  ): AsyncIterable<Buffer> {
    const { location, stamp } = file;
    // A body that is cut short or stalls is taken up where it ended.
    for (let at = range.start, faults = 0; at < range.end; faults++) {
      const command = new s3.GetObjectCommand({
        ...addressOf(location),
        Range: `bytes=${at}-${range.end - 1}`,
        IfMatch: stamp ? `"${stamp}"` : undefined,
      });
      const reply = await this.#s3.askUnless([404, 412, 416], location, command, { abortSignal });
      if (!reply) throw changedUnderfoot(location);
      const asked = { start: at, end: range.end };
      const body = reply.Body as Readable;
      try {
        const end = checkedEnd(reply, file, asked);
        for await (const chunk of body) {
          at += chunk.length;
          faults = 0;
          if (at > end) throw wrongRange(location, asked);
          yield chunk;
        }
      } catch (error) {
        if (error instanceof UnionyardError) throw error;
        abortSignal?.throwIfAborted();
      } finally {
        // A body that is left unread keeps its connection.
        body.destroy();
      }
      if (faults >= TRIES) throw new UnionyardError('unavailable', `S3 keeps breaking off its answer for ${location}.`);
    }
  }

  async get(location: string): Promise<Buffer | undefined> {
    for (let tries = 1; ; tries++) {
      const command = new s3.GetObjectCommand(addressOf(location));
      const reply = await this.#s3.askUnless([404], location, command, { use: 'looking' });
      try {
        return reply && Buffer.from(await must(reply.Body).transformToByteArray());
      } catch (error) {
        if (tries === TRIES) throw explainS3(error, { server: this.#s3.server, action: 'GetObject', location });
      }
    }
  }

  async put(location: string, Body: Buffer, resent?: Resent): Promise<void> {
    const command = new s3.PutObjectCommand({ ...addressOf(location), Body, ContentMD5: md5(Body) });
    await this.#s3.ask(location, command, { resent });
  }

  async create(location: string, Body: Buffer): Promise<boolean> {
    for (let tries = 1; tries <= TRIES; tries++) {
      const command = new s3.PutObjectCommand({
        ...addressOf(location),
        Body,
        ContentMD5: md5(Body),
        IfNoneMatch: '*',
      });
      if (await this.#s3.askUnless([409, 412], location, command)) return true;
      // What is there may be our own write, sent again after its reply was lost. A 409 may leave nothing there.
      const existing = await this.get(location);
      if (existing) return existing.equals(Body);
      await sleep(50 * 2 ** tries);
    }
    throw new UnionyardError('unavailable', `S3 keeps refusing to create ${location}.`);
  }

  async write(location: string, content: Content, { signal, resent }: WriteOptions = {}): Promise<void> {
    const parts = inUploadParts(content);
    const first: Buffer = (await parts.next()).value;
    if (first.length < PART_BYTES) return this.put(location, first, resent);
    async function* all() {
      yield first;
      yield* parts;
    }
    const { upload } = await this.#uploads.send(location, all(), signal);
    if (!(await this.#complete(location, upload)))
      throw new UnionyardError('unavailable', `S3 lost the upload of ${location}.`);
  }

  async copy(from: string, to: string, resent?: Resent): Promise<boolean> {
    const file = await this.stat(from);
    if (!file) return false;
    try {
      if (!(await this.#copyOnServer(file, to, resent))) await this.write(to, this.read(file), { resent });
      return true;
    } catch (error) {
      // Servers answer in several ways for a source that has just gone.
      if (await this.stat(from)) throw error;
      return false;
    }
  }

  /** CopyObject needs more than reading and writing do, such as the permissions for a file's tags. */
  async #copyOnServer({ location, size }: Pinned, to: string, resent: Resent): Promise<boolean> {
    if (size > LARGEST_COPY) return false;
    const command = new s3.CopyObjectCommand({ ...addressOf(to), CopySource: copySourceOf(location) });
    return (await this.#s3.askUnless(COPY_REFUSED_STATUSES, to, command, { resent })) !== undefined;
  }

  async remove(locations: string[], _tidyUpTo?: string, resent?: Resent): Promise<void> {
    for (let at = 0; at < locations.length; at += KEYS_PER_DELETE) {
      const location = must(locations[at]);
      const Objects = locations.slice(at, at + KEYS_PER_DELETE).map((each) => ({ Key: addressOf(each).Key }));
      const { Bucket } = addressOf(location);
      const command = new s3.DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } });
      const [fault] = (await this.#s3.ask(location, command, { resent })).Errors ?? [];
      if (fault) throw notDeleted(fault, Bucket, this.#s3.server);
    }
  }

  async removeFolder(folder: string): Promise<void> {
    await this.#uploads.abortUnder(`${folder}/`);
    await this.remove((await this.list(folder, { limit: Infinity })).map((entry) => entry.location));
  }

  /** An upload that was completed before is unknown to some servers. */
  async #complete(location: string, upload: NonNullable<Upload>): Promise<boolean> {
    return (await this.#uploads.complete(location, upload)) || (await this.stat(location)) !== undefined;
  }

  async stage(location: string, staging: string, content: Content, signal?: AbortSignal) {
    // Listing uploads is unreliable, so each is noted where the clean-up will find it: first its key, in case this
    // process dies before it learns the id.
    const note = (id?: string) => this.put(`${staging}/${nameOf(location)}.json`, jsonBytes({ location, id }));
    await note();
    return this.#uploads.send(location, content, signal, note);
  }

  async reveal(location: string, staging: string, upload: Upload): Promise<boolean> {
    if (!(await this.#complete(location, must(upload)))) return false;
    await this.remove([`${staging}/${nameOf(location)}.json`]);
    return true;
  }

  async discard(staging: string): Promise<void> {
    const notes = (await this.list(staging, { limit: Infinity })).map((entry) => entry.location);
    for (const note of notes) {
      const upload = await getJson<{ location: string; id?: string }>(this, note);
      if (!upload || (await this.stat(upload.location))) continue;
      await (upload.id ? this.#uploads.abort(upload.location, upload.id) : this.#uploads.abortUnder(upload.location));
    }
    await this.remove(notes);
  }

  async checkExclusive(folder: string): Promise<void> {
    const { Bucket } = addressOf(folder);
    if (this.#exclusive.has(Bucket)) return;
    await checkConditionalWrites(this.#s3, folder);
    this.#exclusive.add(Bucket);
  }
}
