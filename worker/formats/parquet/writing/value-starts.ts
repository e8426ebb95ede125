import { isUtf8 } from 'node:buffer';
import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { WORD_BYTES } from '../../../../jobs/cells/words.ts';
import { readRuns, type Stretch } from '../level-runs.ts';
import { DamagedPage } from '../page-reading.ts';

// Each of these fills `starts` with the places of a page's values, which stay where they are.

const FIRST_NON_ASCII = 0x80;

const tooFew = () => new DamagedPage('has too few values');

export function findFixed({ start, end }: Stretch, size: number, starts: Int32Array): void {
  if (start + size * starts.length > end) throw tooFew();
  for (let at = 0; at < starts.length; at++) starts[at] = start + size * at;
}

/** A boolean is given as its value, since it has no place of its own. */
export function findBooleans({ view, start, end }: Stretch, starts: Int32Array): void {
  if (start + Math.ceil(starts.length / 8) > end) throw tooFew();
  for (let at = 0; at < starts.length; at++) starts[at] = (view.getUint8(start + (at >> 3)) >> (at & 7)) & 1;
}

export function findTexts({ view, start, end }: Stretch, starts: Int32Array): void {
  let next = start;
  let allLengths = 0;
  for (let at = 0; at < starts.length; at++) {
    const length = view.getInt32(next, true);
    if (length < 0 || length > end - next - WORD_BYTES) throw tooFew();
    starts[at] = next;
    next += WORD_BYTES + length;
    allLengths |= length;
  }
  checkUtf8({ view, start, end: next }, starts, allLengths < FIRST_NON_ASCII);
}

function checkUtf8({ view, start, end }: Stretch, starts: Int32Array, areShort: boolean): void {
  const isValid = (from: number, length: number) => isUtf8(new Uint8Array(view.buffer, from, length));
  // The lengths of short texts are ASCII themselves, so that the page can be checked at once.
  const isText = areShort
    ? isValid(start, end - start)
    : starts.every((place) => isValid(place + WORD_BYTES, view.getInt32(place, true)));
  if (!isText) throw new DamagedPage('has text that is not UTF-8');
}

/** `entries` has the place of each value of the chunk's dictionary. */
export function findIndexed(page: Stretch, entries: Int32Array, starts: Int32Array): void {
  readRuns({ ...page, start: page.start + 1 }, page.view.getUint8(page.start), starts);
  for (let at = 0; at < starts.length; at++) {
    const index = starts[at] ?? 0;
    if (index >= entries.length) throw new DamagedPage('has an index that its dictionary lacks');
    starts[at] = entries[index] ?? 0;
  }
}

export function countPresent(levels: Int32Array): number {
  let present = 0;
  for (let row = 0; row < levels.length; row++) present += levels[row] ?? 0;
  return present;
}

/** Moves the first `present` starts apart, each to its row. */
export function insertNulls(levels: Int32Array, present: number, starts: Int32Array): void {
  for (let row = levels.length - 1, left = present; row >= left; row--)
    starts[row] = levels[row] === 0 ? ABSENT : (starts[--left] ?? 0);
}
