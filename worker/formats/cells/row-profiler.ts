import { bytesOfText } from '../../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import { Profiler } from '../../../jobs/cells/profiler.ts';
import { must } from '../../../jobs/errors.ts';
import { Vector } from './column-reader.ts';
import type { AnyRows, Rows, RowsProfiler } from './rows.ts';

/** Of a column in the head of a large file. Every value is checked later, so more would only spare a rare surprise. */
export const ENOUGH_VALUES = 256;

/** Gathers what the columns of some rows show. Its examples count lines from 1. */
export class RowProfiler {
  readonly #profilers: Profiler[];
  readonly #nulls: Uint8Array[];
  readonly #vector = new Vector();

  constructor(width: number, options: CellOptions) {
    this.#profilers = Array.from({ length: width }, () => new Profiler(options));
    this.#nulls = options.nulls?.map(bytesOfText) ?? [];
  }

  /** A column is left alone once it has shown `enough` values. */
  observe(rows: Rows, enough = Infinity): void {
    for (const [column, profiler] of this.#profilers.entries()) {
      rows.gather(column, this.#vector, this.#nulls);
      const { ranges } = this.#vector;
      const { block } = rows;
      const { profile } = profiler;
      for (let row = 0; row < rows.count && profile.typed + profile.untyped < enough; row++) {
        const start = ranges[2 * row] ?? ABSENT;
        if (start === ABSENT) continue;
        profiler.observe(block, start, ranges[2 * row + 1] ?? 0, rows.lineOf(row) + 1, rows.isText?.(row, column));
      }
      if (rows.placeOf)
        for (const example of Object.values(profile.signs))
          example.place ??= rows.placeOf(must(example.line) - 1, column);
    }
  }

  profiles(): Profile[] {
    return this.#profilers.map((profiler) => profiler.profile);
  }
}

export function profilerOf(rows: AnyRows, width: number, options: CellOptions): RowsProfiler {
  if ('newProfiler' in rows) return rows.newProfiler(options);
  const profiler = new RowProfiler(width, options);
  return { observe: (enough) => profiler.observe(rows, enough), profiles: () => profiler.profiles() };
}

/** Profiles whose lines were counted from a byte within the file. */
export function countedFrom(byte: number, profiles: Profile[]): Profile[] {
  if (byte === 0) return profiles;
  return profiles.map((profile) => {
    const signs = Object.entries(profile.signs).map(([sign, { value, line = 1 }]) => [
      sign,
      { value, after: { byte, lines: line - 1 } },
    ]);
    const { fields, item } = profile;
    return {
      ...profile,
      signs: Object.fromEntries(signs),
      ...(fields && { fields: countedFrom(byte, fields) }),
      ...(item && { item: countedFrom(byte, [item])[0] }),
    };
  });
}
