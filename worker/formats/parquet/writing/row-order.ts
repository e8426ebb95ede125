/** Where rows go when they are sorted by their fragment, which keeps their order within each. */
export interface RowOrder {
  /** For each row. */
  ids: Int32Array;
  places: Int32Array;
  /** For each fragment, the place of its first row; and then the number of all rows. */
  firsts: Int32Array;
}

export function orderOf(ids: Int32Array): RowOrder {
  let greatest = 0;
  for (let row = 0; row < ids.length; row++) greatest = Math.max(greatest, ids[row] ?? 0);
  const counts = new Int32Array(greatest + 1);
  const places = new Int32Array(ids.length);
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row] ?? 0;
    const before = counts[id] ?? 0;
    places[row] = before;
    counts[id] = before + 1;
  }
  const firsts = startsOf(counts, 0);
  for (let row = 0; row < ids.length; row++) places[row] = (places[row] ?? 0) + (firsts[ids[row] ?? 0] ?? 0);
  return { ids, places, firsts };
}

/** Where stretches of these sizes start, with a gap after each; and then where the last gap ends. */
export function startsOf(sizes: ArrayLike<number>, gap: number): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let at = 0; at < sizes.length; at++) starts[at + 1] = (starts[at] ?? 0) + (sizes[at] ?? 0) + gap;
  return starts;
}
