import { isRemote } from '../../../infra/store/location.ts';
import type { Pinned } from '../../../infra/store/store.ts';
import type { FileNotice } from '../../../jobs/file-findings.ts';
import type { ZipEntry } from '../zip-unpack.ts';

/** A pinned file, or a member of a pinned archive. A member's location leads through the archive as through a folder. */
export interface InputFile extends Pinned {
  member?: (ZipEntry & { archive: Pinned }) | undefined;
  /** What the listing of its archive showed to be wrong with it. Every read then fails with this. */
  fault?: FileNotice | undefined;
}

export const ARCHIVE_ENDING = /\.zip$/i;

export const isArchiveName = (name: string): boolean => ARCHIVE_ENDING.test(name);

/** The file that the store holds: itself, or its archive. */
export const storedFileOf = (file: InputFile): Pinned => file.member?.archive ?? file;

/** Its location is a path that can be opened. */
export const isOnDisk = (file: InputFile): boolean => !file.member && !isRemote(file.location);

/** Any range of it can be read without going through what comes before. */
export const isSeekable = (file: InputFile): boolean => !file.member;

/** How many bytes it takes in the store, which is what the limit on growth starts from. */
export const storedSizeOf = (file: Pick<InputFile, 'size' | 'member'>): number => file.member?.packedSize ?? file.size;
