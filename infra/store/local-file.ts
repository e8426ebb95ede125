import { createReadStream } from 'node:fs';
import { copyFile, type FileHandle, open, rename } from 'node:fs/promises';
import type { Content } from './store.ts';

const BATCH_BYTES = 2 * 2 ** 20;

export async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

export const chunksOf = (content: Content): AsyncIterable<Uint8Array> =>
  'file' in content ? createReadStream(content.file, { highWaterMark: 2 ** 20 }) : content;

async function* batches(chunks: AsyncIterable<Uint8Array> | Uint8Array[]): AsyncGenerator<Uint8Array[]> {
  let batch: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    batch.push(chunk);
    size += chunk.length;
    if (size < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    size = 0;
  }
  if (size > 0) yield batch;
}

async function writeAll(handle: FileHandle, batch: Uint8Array[]): Promise<void> {
  const { bytesWritten } = await handle.writev(batch);
  // A short write means a full disk, which writing the rest reports.
  if (bytesWritten < batch.reduce((size, chunk) => size + chunk.length, 0))
    await handle.appendFile(Buffer.concat(batch).subarray(bytesWritten));
}

/** Puts the content at `path`, which may be seen half written. A `lasting` file is on the disk when this returns. */
export async function writeLocal(
  path: string,
  content: Content | Buffer,
  { signal, lasting }: { signal?: AbortSignal | undefined; lasting?: boolean } = {},
): Promise<void> {
  if ('file' in content) {
    await rename(content.file, path).catch((error) =>
      error.code === 'EXDEV' ? copyFile(content.file, path) : Promise.reject(error),
    );
    return lasting ? flush(path) : undefined;
  }
  const handle = await open(path, 'w');
  // The next batch is made while this one is written, and the disk works on earlier ones meanwhile.
  let writing: Promise<void> = Promise.resolve();
  let syncing: Promise<void> | undefined;
  try {
    for await (const batch of batches(Buffer.isBuffer(content) ? [content] : content)) {
      await writing;
      signal?.throwIfAborted();
      writing = writeAll(handle, batch).then(() => {
        if (!lasting) return;
        syncing ??= handle.datasync().then(() => {
          syncing = undefined;
        });
        syncing.catch(() => {});
      });
      writing.catch(() => {});
    }
    await writing;
    await syncing;
    if (lasting) await handle.sync();
  } finally {
    await handle.close();
  }
}
