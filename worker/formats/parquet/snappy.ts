// A Snappy block is its size, and then elements that each hold bytes or repeat earlier ones. Whether it decompresses
// depends only on their lengths and offsets. Following those takes a third of the time of making the bytes.

const [LITERAL, NEAR_COPY, COPY] = [0, 1, 2];
/** A longer literal has its length in the bytes after its tag. */
const LONGEST_SHORT_LITERAL = 60;
const MOST_SIZE_BYTES = 5;

function littleEndian(block: Uint8Array, at: number, width: number): number {
  let value = 0;
  for (let place = width - 1; place >= 0; place--) value = value * 256 + (block[at + place] ?? 0);
  return value;
}

/** The size that a block decompresses to, or nothing if it does not. */
export function snappySize(block: Uint8Array): number | undefined {
  let at = 0;
  let stated = 0;
  for (let more = true; more; at++) {
    const byte = block[at];
    if (byte === undefined || at === MOST_SIZE_BYTES) return undefined;
    stated += (byte & 0x7f) * 128 ** at;
    more = byte >= 0x80;
  }

  let made = 0;
  while (at < block.length) {
    const tag = block[at++] ?? 0;
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === LITERAL) {
      if (length > LONGEST_SHORT_LITERAL) {
        const width = length - LONGEST_SHORT_LITERAL;
        length = littleEndian(block, at, width) + 1;
        at += width;
      }
      if (length > block.length - at) return undefined;
      // Keeping both as 32-bit integers keeps the loop fast.
      at = (at + length) | 0;
      made = (made + length) | 0;
      continue;
    }
    let offset: number;
    if (kind === NEAR_COPY) {
      length = ((tag >> 2) & 7) + 4;
      offset = ((tag >> 5) << 8) | (block[at] ?? 0);
      at += 1;
    } else if (kind === COPY) {
      offset = (block[at] ?? 0) | ((block[at + 1] ?? 0) << 8);
      at += 2;
    } else {
      offset = littleEndian(block, at, 4);
      at += 4;
    }
    if (offset === 0 || offset > made) return undefined;
    made += length;
  }
  return at === block.length && made === stated ? made : undefined;
}
