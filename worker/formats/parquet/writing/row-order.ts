/** Where rows go when they are sorted by their fragment, which keeps their order within each. */
export interface RowOrder {
  /** For each row. */
  ids: Int32Array;
  places: Int32Array;
  /** For each fragment, the place of its first row; and then the number of all rows. */
  firsts: Int32Array;
}

export function orderOf(ids: Int32Array): RowOrder {
  const counts = new Int32Array(greatestOf(ids) + 1);
  const places = new Int32Array(ids.length);
  numberRows(ids, counts, places);
  const firsts = startsOf(counts, 0);
  numberRows(ids, firsts.slice(), places);
  return { ids, places, firsts };
}

function greatestOf(ids: Int32Array): number {
  let greatest = 0;
  for (let row = 0; row < ids.length; row++) greatest = Math.max(greatest, ids[row] ?? 0);
  return greatest;
}

/** Gives each row the `next` number of its fragment. */
function numberRows(ids: Int32Array, next: Int32Array, places: Int32Array): void {
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row] ?? 0;
    const place = next[id] ?? 0;
    places[row] = place;
    next[id] = place + 1;
  }
}

/** Where stretches of these sizes start, with a gap after each; and then where the last gap ends. */
export function startsOf(sizes: ArrayLike<number>, gap: number): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let at = 0; at < sizes.length; at++) starts[at + 1] = (starts[at] ?? 0) + (sizes[at] ?? 0) + gap;
  return starts;
}
