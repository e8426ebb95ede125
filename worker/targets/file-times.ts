import { digestOf } from '../../infra/catalog/digest.ts';
import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { readsIn } from '../../jobs/expressions/value.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import type { FileTimes, Version } from '../../jobs/records/version.ts';
import { inspectionKey } from '../formats/inspect-file.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { Plan, PlannedSource } from '../planning/plan.ts';
import type { TimeCounts } from './count-times.ts';

type SourceFeed = Feed & { origin: { kind: 'source' } };

/** What one run has found out by reading files through. */
interface Reading {
  results: { rejects: { input: string }[] }[];
  /** Files that it did not read after all. */
  reusedFiles: Set<string>;
}

/**
 * Stands for a file as it is now, and for how the values are read that count in every row, kept or not: the time, and
 * whatever else can make a row outside the window a bad one.
 */
function keyOf({ origin, checks, filters }: SourceFeed, source: PlannedSource, at: number): string {
  const file = must(source.files[at]);
  const reads = [...checks, ...readsIn(filters)];
  const slots = reads.map(({ column }) => source.slots[at]?.[column]);
  return digestOf([inspectionKey(file, file.csv), file.format, origin.window?.read, reads, slots]);
}

/**
 * The time range of each input file of a window job, by which a file that has no row in the window is left unread. That is
 * for formats without statistics of their own. A file with a bad row is never left unread, so that every run accounts for it.
 */
export class TimeRanges {
  readonly #plan: Plan;
  readonly #keys = new Map<InspectedFile, string>();
  readonly #times = new Map<InspectedFile, FileTimes>();
  readonly #outside = new Set<InspectedFile>();

  constructor(plan: Plan, base: Version | undefined, job: string) {
    this.#plan = plan;
    const recorded = base?.checked.find((entry) => entry.job === job)?.times ?? [];
    const byKey = new Map(recorded.map((times) => [times.key, times]));
    for (const feed of sourceFeeds(plan.feeds)) this.#recall(feed, byKey);
  }

  #recall(feed: SourceFeed, recorded: Map<string, FileTimes>): void {
    const { index, window } = feed.origin;
    if (!window?.period) return;
    const source = must(this.#plan.sources[index]);
    for (const [at, file] of source.files.entries()) {
      if (file.groups) continue;
      const key = keyOf(feed, source, at);
      this.#keys.set(file, key);
      const times = recorded.get(key);
      if (!times) continue;
      this.#times.set(file, times);
      const [earliest, latest] = times.range ?? [Infinity, -Infinity];
      if (latest < must(window.from) || earliest >= must(window.before)) this.#outside.add(file);
    }
  }

  /** An earlier run has read the file through, and none of its times lies in this run's window. */
  isOutside(file: InspectedFile): boolean {
    return this.#outside.has(file);
  }

  learn(file: InspectedFile, { total, range }: TimeCounts): void {
    const key = this.#keys.get(file);
    if (key && !this.#times.has(file)) this.#times.set(file, { key, rows: total, range });
  }

  /** The plan without the pieces of files outside the window. Their rows count as read and filtered. */
  narrowed(): Plan {
    const sources = this.#plan.sources.map((source) => {
      const outside = source.files.filter((file) => this.isOutside(file));
      const labels = new Set(outside.map((file) => file.label));
      return {
        ...source,
        pieces: source.pieces.filter((piece) => !labels.has(piece.file.label)),
        skipped: source.skipped + sum(outside, (file) => must(this.#times.get(file)).rows),
      };
    });
    return { ...this.#plan, sources };
  }

  /** What the new version records: the ranges of the files that are known to have no bad row. */
  recordedAfter({ results, reusedFiles }: Reading): FileTimes[] {
    const faulty = new Set(results.flatMap(({ rejects }) => rejects.map(({ input }) => input)));
    const isSound = ({ location }: InspectedFile) => !faulty.has(location) && !reusedFiles.has(location);
    const files = [...this.#keys.keys()].filter((file) => this.isOutside(file) || isSound(file));
    return files.flatMap((file) => this.#times.get(file) ?? []);
  }
}
