import type { GetObjectCommandOutput } from '@aws-sdk/client-s3';
import { UnionyardError } from '../../jobs/errors.ts';
import { type ByteRange, changedUnderfoot, type Pinned } from './store.ts';

export const bareTag = (etag: string | undefined): string => etag?.replace(/^W\//, '').replaceAll('"', '') ?? '';

export function wrongRange(location: string, asked: ByteRange): UnionyardError {
  return new UnionyardError(
    'misconfigured',
    `S3 was asked for bytes ${asked.start} to ${asked.end - 1} of ${location}, and answered with others. Use a server that honours the Range header, and check any proxy in front of it.`,
  );
}

/** Which bytes a reply says that it holds, and of how large a file. */
function statedRange(reply: GetObjectCommandOutput, file: Pinned): (ByteRange & { size: number }) | undefined {
  if (reply.ContentRange === undefined) {
    const size = reply.ContentLength ?? file.size;
    return reply.$metadata.httpStatusCode === 200 ? { start: 0, end: size, size } : undefined;
  }
  const [, first, last, size] = /^bytes (\d+)-(\d+)\/(\d+|\*)$/.exec(reply.ContentRange) ?? [];
  if (size === undefined) return undefined;
  return { start: Number(first), end: Number(last) + 1, size: size === '*' ? file.size : Number(size) };
}

/**
 * Where the bytes of a reply end. HTTP lets a server ignore Range, or send less than was asked for, and some ignore
 * If-Match, so this fails unless the reply is the start of the range, from the file that was pinned.
 */
export function checkedEnd(reply: GetObjectCommandOutput, file: Pinned, asked: ByteRange): number {
  const stated = statedRange(reply, file);
  if (!stated) throw wrongRange(file.location, asked);
  const hasOtherTag = file.stamp && reply.ETag && bareTag(reply.ETag) !== file.stamp;
  if (hasOtherTag || stated.size !== file.size) throw changedUnderfoot(file.location);
  const length = stated.end - stated.start;
  const isAsked = stated.start === asked.start && stated.end <= asked.end;
  if (!isAsked || (reply.ContentLength ?? length) !== length) throw wrongRange(file.location, asked);
  return stated.end;
}
