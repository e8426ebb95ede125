import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { must } from '../../jobs/errors.ts';
import { compressionOf, decompressed } from '../sources/compression.ts';
import { startsAsZip } from '../sources/zip.ts';
import { firstBytes } from './cells/text.ts';
import { HEAD_BYTES } from './inspection.ts';
import { INPUT_FORMATS } from './registry.ts';

const COMPRESSED = { gzip: '.gz', zstd: '.zst' };

/** The extension that suits the content of a local file. */
export async function extensionFor(path: string): Promise<string> {
  const start = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
  const compression = compressionOf(start);
  if (!compression) return plainExtension(start);
  const content = decompressed(createReadStream(path), { label: path, size: start.length, compression });
  // What is wrong with it is said when it is read, and under the name that the user knows.
  const head = await firstBytes(content, HEAD_BYTES).catch(() => undefined);
  return (head ? plainExtension(head.bytes) : '') + COMPRESSED[compression];
}

function plainExtension(start: Buffer): string {
  const [kind] = must(Object.entries(INPUT_FORMATS).find(([, format]) => format.recognise(start, '')));
  return kind === 'csv' && startsAsZip(start) ? '.zip' : `.${kind}`;
}
