import { readSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from '../../../infra/scratch.ts';
import { ByteBuffer, withRoom } from '../cells/byte-buffer.ts';
import { RichText } from './strings.ts';
import { CLOSE, STARVED, type XmlReader } from './xml-reader.ts';

const MOST_HELD_BYTES = 8 * 2 ** 20;
const BATCH_BYTES = 2 ** 20;

/**
 * The texts that cells refer to by number, as bytes. They are numbered as they first appear, so those that many cells
 * share come early. The early ones are held in memory, and the others go into a file without a name.
 */
export class SharedStrings {
  readonly #scratch: string;
  readonly #held = new ByteBuffer(0);
  #heldBytes = this.#held.filled;
  /** What is about to be written to the file, and later what was just read from it. */
  readonly #passing = new ByteBuffer(0);
  #file: FileHandle | undefined;
  /** Counted through the held bytes, and on through the file. */
  #ends: Int32Array = new Int32Array(1);
  #count = 0;

  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  async load(xml: XmlReader): Promise<void> {
    const text = new RichText();
    try {
      while (await xml.fill()) {
        for (let token = xml.next(); token !== STARVED; token = xml.next()) {
          if (token === CLOSE && xml.name === 'si') this.#add(text.take());
          else text.add(token, xml);
        }
        if (this.#passing.length >= BATCH_BYTES) await this.#spill();
      }
      if (this.#passing.length > 0) await this.#spill();
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      await xml.close();
    }
    this.#heldBytes = this.#held.filled;
  }

  #add(text: string): void {
    const bytes = this.#held.length < MOST_HELD_BYTES ? this.#held : this.#passing;
    const before = bytes.length;
    bytes.appendText(text);
    const end = (this.#ends[this.#count] ?? 0) + bytes.length - before;
    this.#count++;
    this.#ends = withRoom(this.#ends, this.#count + 1);
    this.#ends[this.#count] = end;
  }

  async #spill(): Promise<void> {
    this.#file ??= await withScratch(this.#scratch, (folder) => open(join(folder, 'strings'), 'w+'));
    await this.#file.writeFile(this.#passing.filled);
    this.#passing.length = 0;
  }

  at(index: number): string | undefined {
    if (!Number.isInteger(index) || index < 0 || index >= this.#count) return undefined;
    const start = this.#ends[index] ?? 0;
    const end = this.#ends[index + 1] ?? 0;
    if (!this.#file || end <= this.#held.length) return this.#heldBytes.toString('utf8', start, end);

    const passing = this.#passing;
    passing.length = 0;
    passing.reserve(end - start);
    passing.length = readSync(this.#file.fd, passing.bytes, 0, end - start, start - this.#held.length);
    if (passing.length < end - start) throw new Error('The scratch file of shared strings is cut off.');
    return passing.filled.toString();
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }
}
