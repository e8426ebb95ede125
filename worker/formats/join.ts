import { EventEmitter, on } from 'node:events';
import { type FileHandle, open, rm, stat } from 'node:fs/promises';
import { indexOfPart } from '../../infra/catalog/layout.ts';
import type { ByteRange } from '../../infra/store/store.ts';
import { changedUnderfoot } from '../../infra/store/store.ts';

/** How the parts of one format become one file: their bodies follow each other, and then comes an ending. */
export interface Seam {
  /** The bytes of a part that go into the whole, where they will start at `offset`. The first part stays in its place. */
  bodyOf(path: string, offset: number): Promise<ByteRange>;
  ending(): Buffer;
}

/** For lines of text. Gzip files, too, can simply follow each other. */
export const END_TO_END: Seam = {
  bodyOf: async (path) => ({ start: 0, end: (await stat(path)).size }),
  ending: () => Buffer.alloc(0),
};

const COPY_BYTES = 2 ** 20;

/** Joins parts while they are still being written, so that the disk works while the later ones are computed. */
export class Join {
  readonly #arrivals = new EventEmitter();
  readonly #joined: Promise<string>;

  /** A `lasting` file is to stay on this disk, so it is flushed as it grows. */
  constructor(folder: string, seam: Seam, lasting: boolean) {
    const paths = inOrder(folder, on(this.#arrivals, 'part'));
    this.#joined = joinAll(paths, seam, lasting);
    this.#joined.catch(() => {});
  }

  /** Parts may come in any order. */
  add(name: string): void {
    this.#arrivals.emit('part', name);
  }

  /** For when no more parts will come. Gives the path of the whole. */
  finish(): Promise<string> {
    this.#arrivals.emit('part', undefined);
    return this.#joined;
  }
}

async function* inOrder(folder: string, arrivals: AsyncIterable<(string | undefined)[]>): AsyncGenerator<string> {
  const names: string[] = [];
  let next = 0;
  for await (const [name] of arrivals) {
    if (name === undefined) return;
    names[indexOfPart(name)] = name;
    for (; names[next]; next++) yield `${folder}/${names[next]}`;
  }
}

/** Appends the later parts to the first, and gives its path. */
async function joinAll(paths: AsyncGenerator<string>, seam: Seam, lasting: boolean): Promise<string> {
  const { value: first = '' } = await paths.next();
  const second = await paths.next();
  if (second.done) return first;
  let { end } = await seam.bodyOf(first, 0);
  const whole = await open(first, 'a');
  const buffer = Buffer.allocUnsafeSlow(COPY_BYTES);
  try {
    await whole.truncate(end);
    for (let next: IteratorResult<string> = second; !next.done; next = await paths.next()) {
      const body = await seam.bodyOf(next.value, end);
      await append(whole, next.value, body, buffer);
      end += body.end - body.start;
      await rm(next.value);
      if (lasting) await whole.datasync();
    }
    await whole.appendFile(seam.ending());
  } finally {
    await whole.close();
  }
  return first;
}

/** One buffer serves throughout. A stream's fresh ones would cost more than the copying. */
async function append(whole: FileHandle, path: string, { start, end }: ByteRange, buffer: Buffer): Promise<void> {
  const part = await open(path, 'r');
  try {
    for (let at = start; at < end; ) {
      const { bytesRead } = await part.read(buffer, 0, Math.min(buffer.length, end - at), at);
      if (bytesRead === 0) throw changedUnderfoot(path);
      await whole.appendFile(buffer.subarray(0, bytesRead));
      at += bytesRead;
    }
  } finally {
    await part.close();
  }
}
