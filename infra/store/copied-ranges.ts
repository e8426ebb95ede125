import { isRemote } from './location.ts';
import type { ByteRange, Content, Pinned } from './store.ts';

export const LEAST_PART_BYTES = 5 * 2 ** 20;

/** Only a server copies, and only whole parts of an upload. */
export const mayBeCopied = ({ location, size }: Pinned): boolean => isRemote(location) && size > LEAST_PART_BYTES;

export type SourceRange = ByteRange & { file: Pinned };

/** Which bytes of a stream are those of other files, so that a server can copy them. It grows ahead of the stream. */
export class CopiedRanges {
  /** How many of the stream's first bytes are expected to be from one file. */
  readonly leading: number | undefined;
  readonly #ranges: (SourceRange & { at: number })[] = [];

  constructor(leading?: number) {
    this.leading = leading;
  }

  /** The stream has this range of the file from its own byte `at`. */
  add(at: number, file: Pinned, { start, end }: ByteRange): void {
    const last = this.#ranges.at(-1);
    if (last?.file === file && last.end === start && last.at - last.start === at - start) last.end = end;
    else this.#ranges.push({ file, start, end, at });
  }

  /** Where these bytes of the stream lie in one piece. */
  originOf(at: number, length: number): SourceRange | undefined {
    const range = this.#ranges.findLast((each) => each.at <= at);
    if (!range) return undefined;
    const start = range.start + at - range.at;
    return start + length <= range.end ? { file: range.file, start, end: start + length } : undefined;
  }
}

/** A stream that says which of its bytes are copied. A store may take it for any other. */
export type CopyingStream = AsyncIterable<Uint8Array> & { copied: CopiedRanges };

export const copiedIn = (content: Content | CopyingStream): CopiedRanges | undefined =>
  'copied' in content ? content.copied : undefined;
