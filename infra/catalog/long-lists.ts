import { must } from '../../jobs/errors.ts';
import type { Batch, FileTimes, InputRecord, Part, Tally, Version } from '../../jobs/records/version.ts';

// The lists of a version that grow with its input files, and how they are written as lines of manifests.

/** Consecutive lines of one manifest. The first line is 0. */
type Span = [manifest: string, first: number, count: number];

/** The items themselves, or where they stand. */
type List<T> = T[] | { spans: Span[] };

interface StoredPart extends Omit<Part, 'batches' | 'origin'> {
  batches: List<Part['batches'][number]>;
  origin?: { fingerprints: List<string>; tallies: Tally[] } | undefined;
}

interface StoredBatch extends Omit<Batch, 'inputs'> {
  inputs: List<InputRecord>;
}

/** A version as its file holds it. In format 1, every list is in the file. */
export interface StoredVersion extends Omit<Version, 'parts' | 'batches' | 'checked'> {
  parts: StoredPart[];
  batches: List<StoredBatch>;
  checked: { job: string; files: List<string>; times?: List<FileTimes> | undefined }[];
  /** Those that its lists stand in, the oldest first. */
  manifests?: string[] | undefined;
}

/** A file that is never changed, with one item of a list on each line, as JSON. */
export interface Manifest {
  name: string;
  lines: string[];
}

/** A list as short as this takes hardly more room than its spans would. */
const FEW_ITEMS = 4;

export interface Spanned {
  version: StoredVersion;
  /** The lines that the version uses, by manifest. */
  used: Map<string, Set<string>>;
  /** What the new manifest must hold. */
  added: string[];
}

/** Puts spans in place of the long lists. An item that none of the manifests holds goes to a new one. */
export function withSpans(version: Version, manifests: Manifest[], newName: string): Spanned {
  const places = new Map<string, { name: string; at: number }>();
  for (const { name, lines } of manifests) {
    for (const [at, line] of lines.entries()) places.set(line, { name, at });
  }
  const used = new Map<string, Set<string>>();
  const added: string[] = [];

  const placeOf = (line: string) => {
    if (!places.has(line)) {
      places.set(line, { name: newName, at: added.length });
      added.push(line);
    }
    const place = must(places.get(line));
    used.set(place.name, (used.get(place.name) ?? new Set<string>()).add(line));
    return place;
  };
  const list = <T>(items: T[]): List<T> => {
    if (items.length <= FEW_ITEMS) return items;
    const spans: Span[] = [];
    for (const item of items) {
      const { name, at } = placeOf(JSON.stringify(item));
      const open = spans.at(-1);
      if (open?.[0] === name && open[1] + open[2] === at) open[2]++;
      else spans.push([name, at, 1]);
    }
    return { spans };
  };

  const parts = version.parts.map(({ origin, ...part }) => ({
    ...part,
    batches: list(part.batches),
    origin: origin && { ...origin, fingerprints: list(origin.fingerprints) },
  }));
  const batches = list(version.batches.map((batch) => ({ ...batch, inputs: list(batch.inputs) })));
  const checked = version.checked.map((entry) => ({
    ...entry,
    files: list(entry.files),
    times: entry.times && list(entry.times),
  }));
  const names = [...manifests.map(({ name }) => name), newName].filter((name) => used.has(name));
  return { version: { ...version, parts, batches, checked, manifests: names }, used, added };
}

/** Puts the items back in place of the spans. */
export function withItems({ manifests: _, ...stored }: StoredVersion, manifests: Manifest[]): Version {
  const linesOf = new Map(manifests.map(({ name, lines }) => [name, lines]));
  const itemsOf = <T>([name, first, count]: Span): T[] =>
    Array.from({ length: count }, (_, at) => JSON.parse(must(linesOf.get(name)?.[first + at])));
  const items = <T>(list: List<T>): T[] => (Array.isArray(list) ? list : list.spans.flatMap(itemsOf<T>));
  return {
    ...stored,
    parts: stored.parts.map(({ origin, ...part }) => ({
      ...part,
      batches: items(part.batches),
      origin: origin && { ...origin, fingerprints: items(origin.fingerprints) },
    })),
    batches: items(stored.batches).map((batch) => ({ ...batch, inputs: items(batch.inputs) })),
    checked: stored.checked.map((entry) => ({
      ...entry,
      files: items(entry.files),
      times: entry.times && items(entry.times),
    })),
  };
}
