import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { ByteRange } from '../../../../infra/store/store.ts';
import { must } from '../../../../jobs/errors.ts';
import { CREATED_BY, type Footer, footerBytes, MAGIC, movedBy } from '../footer.ts';
import { parseFooter, TRAILER_BYTES, thriftIn } from '../footer-parsing.ts';

export interface Joining {
  /** Each is a whole Parquet file within a local one. All have one schema. */
  fragments: (ByteRange & { path: string })[];
  path: string;
}

/** All bytes pass through it. A new buffer for each read would keep the collector busier than the copying does. */
let passage: Buffer | undefined;
const PASSAGE_BYTES = 512 * 1024;

/** Writes the fragments' row groups under one footer, and gives that. */
export function joinFragments({ fragments, path }: Joining, check: () => void): Footer {
  const output = openSync(path, 'w');
  try {
    writeFileSync(output, MAGIC);
    let offset = MAGIC.length;
    const footers = fragments.map((fragment) => {
      const { footer, bytes } = copyGroups(fragment, output, check);
      const groups = footer.groups.map((group) => movedBy(offset - MAGIC.length, group));
      offset += bytes;
      return { ...footer, groups };
    });
    const footer = { ...must(footers[0]), createdBy: CREATED_BY, groups: footers.flatMap(({ groups }) => groups) };
    writeFileSync(output, footerBytes(footer));
    return footer;
  } finally {
    closeSync(output);
  }
}

/** Copies all between a fragment's first bytes and its footer. */
function copyGroups({ path, start, end }: Joining['fragments'][number], output: number, check: () => void) {
  const input = openSync(path, 'r');
  const read = (into: Buffer, at: number) => {
    if (readSync(input, into, 0, into.length, at) < into.length) throw new Error(`${path} is cut off.`);
    return into;
  };
  try {
    const length = read(Buffer.alloc(TRAILER_BYTES), end - TRAILER_BYTES).readUInt32LE();
    const footerStart = end - TRAILER_BYTES - length;
    const footer = parseFooter(thriftIn(read(Buffer.alloc(length), footerStart)), footerStart - start);
    passage ??= Buffer.alloc(PASSAGE_BYTES);
    for (let at = start + MAGIC.length; at < footerStart; at += PASSAGE_BYTES) {
      check();
      writeFileSync(output, read(passage.subarray(0, Math.min(PASSAGE_BYTES, footerStart - at)), at));
    }
    return { footer, bytes: footerStart - start - MAGIC.length };
  } finally {
    closeSync(input);
  }
}
