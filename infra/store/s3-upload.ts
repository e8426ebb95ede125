import { createHash } from 'node:crypto';
import * as s3 from '@aws-sdk/client-s3';
import { must } from '../../jobs/errors.ts';
import { type CopiedRanges, copiedIn, LEAST_PART_BYTES, type SourceRange } from './copied-ranges.ts';
import { chunksOf } from './local-file.ts';
import { addressOf } from './location.ts';
import { copySourceOf, type S3Connection } from './s3-connection.ts';
import type { Content, Upload } from './store.ts';

/** All parts but the last are of one size, as some servers demand. With S3's 10,000 parts, a file can reach 160 GiB. */
export const PART_BYTES = 16 * 2 ** 20;
const AT_ONCE = 2;

export const md5 = (bytes: Buffer): string => createHash('md5').update(bytes).digest('base64');

/** A size that divides the bytes which a server can copy, so that only what follows them is uploaded. */
function partBytesFor(copied: CopiedRanges | undefined): number {
  const bytes = copied?.leading ?? 0;
  return bytes < LEAST_PART_BYTES ? PART_BYTES : Math.floor(bytes / Math.ceil(bytes / PART_BYTES));
}

/** The content in buffers, which the SDK can send again after a fault, unlike streams. There is always at least one. */
export async function* inUploadParts(content: Content, partBytes = PART_BYTES): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let size = 0;
  for await (let chunk of chunksOf(content)) {
    while (size + chunk.length > partBytes) {
      yield Buffer.concat([...held, chunk], partBytes);
      chunk = chunk.subarray(partBytes - size);
      held = [];
      size = 0;
    }
    held.push(chunk);
    size += chunk.length;
  }
  yield Buffer.concat(held);
}

type UploadPart = { Bucket: string; Key: string; UploadId: string; PartNumber: number; Body: Buffer };

/** Multipart uploads, which nobody sees until they are completed. */
export class Uploads {
  readonly #s3: S3Connection;

  constructor(connection: S3Connection) {
    this.#s3 = connection;
  }

  /** Sends all parts, or leaves nothing. `begun` learns the upload's id before the first is sent. */
  async send(location: string, content: Content, abortSignal?: AbortSignal, begun?: (id: string) => Promise<void>) {
    const copied = copiedIn(content);
    const id = await this.#begin(location);
    const sent: Promise<string>[] = [];
    let bytes = 0;
    let mayCopy = true;
    const sendPart = async (part: UploadPart, origin: SourceRange | undefined) => {
      if (origin && mayCopy) {
        const tag = await this.#copy(location, part, origin, abortSignal);
        if (tag) return tag;
        mayCopy = false;
      }
      const command = new s3.UploadPartCommand({ ...part, ContentMD5: md5(part.Body) });
      return must((await this.#s3.ask(location, command, { abortSignal })).ETag);
    };
    try {
      await begun?.(id);
      for await (const Body of inUploadParts(content, partBytesFor(copied))) {
        const part = { ...addressOf(location), UploadId: id, PartNumber: sent.length + 1, Body };
        const sending = sendPart(part, copied?.originOf(bytes, Body.length));
        bytes += Body.length;
        sending.catch(() => {});
        sent.push(sending);
        await sent.at(-AT_ONCE);
      }
      return { bytes, upload: { id, etags: await Promise.all(sent) } };
    } catch (error) {
      await Promise.allSettled(sent);
      await this.abort(location, id).catch(() => {});
      throw error;
    }
  }

  /**
   * Has the server copy a part, and gives its tag. Nothing, if it refuses or copies another number of bytes. Some servers
   * ignore the condition, so the caller still has to see afterwards that the file has not changed.
   */
  async #copy(
    location: string,
    { Body, PartNumber, ...upload }: UploadPart,
    { file, start, end }: SourceRange,
    abortSignal?: AbortSignal,
  ) {
    const command = new s3.UploadPartCopyCommand({
      ...upload,
      PartNumber,
      CopySource: copySourceOf(file.location),
      CopySourceRange: `bytes=${start}-${end - 1}`,
      CopySourceIfMatch: file.stamp ? `"${file.stamp}"` : undefined,
    });
    const listing = new s3.ListPartsCommand({ ...upload, PartNumberMarker: String(PartNumber - 1), MaxParts: 1 });
    try {
      const { CopyPartResult } = await this.#s3.ask(location, command, { abortSignal });
      const [listed] = (await this.#s3.ask(location, listing, { abortSignal })).Parts ?? [];
      return listed?.PartNumber === PartNumber && listed.Size === Body.length ? CopyPartResult?.ETag : undefined;
    } catch {
      return undefined;
    }
  }

  async #begin(location: string): Promise<string> {
    const reply = await this.#s3.ask(location, new s3.CreateMultipartUploadCommand(addressOf(location)));
    // A try whose answer was lost may have begun one too.
    if ((reply.$metadata.attempts ?? 1) > 1) await this.abortUnder(location, reply.UploadId);
    return must(reply.UploadId);
  }

  /** False if the server does not know the upload. */
  async complete(location: string, { id, etags }: NonNullable<Upload>): Promise<boolean> {
    const Parts = etags.map((ETag, at) => ({ ETag, PartNumber: at + 1 }));
    const command = new s3.CompleteMultipartUploadCommand({
      ...addressOf(location),
      UploadId: id,
      MultipartUpload: { Parts },
    });
    return (await this.#s3.askUnless([404], location, command)) !== undefined;
  }

  async abort(location: string, UploadId: string): Promise<void> {
    await this.#s3.askUnless([404], location, new s3.AbortMultipartUploadCommand({ ...addressOf(location), UploadId }));
  }

  /** Aborts the uploads to one key or, if it ends with a slash, below it, as far as the server lets them be listed. */
  async abortUnder(location: string, spared?: string): Promise<void> {
    const { Bucket, Key: Prefix } = addressOf(location);
    const command = new s3.ListMultipartUploadsCommand({ Bucket, Prefix });
    const listing = await this.#s3.askUnless([400, 403, 404, 501], location, command);
    for (const { Key = '', UploadId } of listing?.Uploads ?? []) {
      const meant = Prefix.endsWith('/') ? Key.startsWith(Prefix) : Key === Prefix;
      if (meant && UploadId && UploadId !== spared) await this.abort(`s3://${Bucket}/${Key}`, UploadId);
    }
  }
}
