import { profileOf } from './profiler.ts';

/** Soft hyphens, zero-width spaces, byte order marks and marks of writing direction. */
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]/g;
/** Persian, the scripts of India and emoji are spelt with joiners. After a Latin letter, one joins nothing. */
const IDLE_JOINERS = /(?<=^|[\p{ASCII}\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}])[\u200c\u200d]+/gu;

/** A name as its reader sees it, so that names which look the same are the same. */
export function cleanName(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.trim();
  return name
    .replace(INVISIBLE, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(IDLE_JOINERS, '')
    .replace(/\r\n?/g, '\n')
    .trim()
    .normalize();
}

export interface ColumnNames {
  names: string[];
  /** The names that were given to columns whose own name an earlier column has. */
  numbered: string[];
}

/** A distinct name for each column. A name that is made up never takes one that the header holds. */
export function nameColumns(cells: readonly (string | null)[], width: number): ColumnNames {
  const written = Array.from({ length: width }, (_, at) => cleanName(cells[at] ?? ''));
  const taken = new Set(written);
  const freeName = (stem: string) => {
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    taken.add(name);
    return name;
  };
  const seen = new Set<string>();
  const numbered: string[] = [];
  const names = written.map((name, at) => {
    if (name === '') return freeName(`column${at + 1}`);
    if (!seen.has(name)) {
      seen.add(name);
      return name;
    }
    const another = freeName(name);
    numbered.push(another);
    return another;
  });
  return { names, numbered };
}

/** A word, and no number, date or boolean. */
export const isName = (cell: string | null | undefined): boolean => profileOf([cell ?? null]).untyped > 0;
