import { type ByteRange, changedUnderfoot, isSameFile, type Store } from '../../../infra/store/store.ts';
import { hasCode } from '../../../jobs/errors.ts';
import { FileFault } from '../../../jobs/file-findings.ts';
import { rangedFile, readZipEntry } from '../zip.ts';
import type { InputFile } from './member.ts';
import { MemberCopies } from './member-copies.ts';

type Readable = InputFile & { label?: string };

/** The same store, which also reads the members of archives, so that to a format they are files like any other. */
export function withMembers(store: Store, scratch: string): Store {
  const copies = new MemberCopies(scratch);

  async function* read(file: Readable, range?: ByteRange, signal?: AbortSignal): AsyncGenerator<Buffer> {
    const { member, fault, label = file.location } = file;
    if (fault) throw new FileFault(label, fault.code, fault.message);
    if (!member) return yield* store.read(file, range, signal);

    const { archive } = member;
    const wanted = range ?? { start: 0, end: file.size };
    const unpack = () => readZipEntry(rangedFile(store, { ...archive, label }, signal), member);
    try {
      if (wanted.start > 0 || copies.has(file)) yield* copies.read(file, wanted, unpack, signal);
      else yield* upTo(wanted.end, unpack());
    } catch (error) {
      // An archive that is overwritten while it is read is not damaged.
      if (hasCode(error, 'bad_data') && !isSameFile(archive, await store.stat(archive.location)))
        throw changedUnderfoot(archive.location);
      throw error;
    }
  }

  return { ...store, read };
}

async function* upTo(end: number, bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let left = end;
  for await (const chunk of bytes) {
    yield chunk.subarray(0, left);
    left -= chunk.length;
    if (left <= 0) return;
  }
}
