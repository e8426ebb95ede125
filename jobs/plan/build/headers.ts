import { must } from '../../errors.ts';
import { columnKeys } from '../column-lookup.ts';
import type { SourceInput, SourceMemory } from '../inputs.ts';

/** The files of a source that have the same columns, in whichever order. */
export interface Header {
  /** Places in the source's names. */
  places: ReadonlySet<number>;
  /** None, if only files of earlier runs had it. */
  files: string[];
}

/** Which names a source's files have, now and in earlier runs, before any is renamed. */
export interface Headers {
  names: string[];
  placeOf(name: string): number;
  /** In the order in which each was last seen. */
  headers: Header[];
}

/** Beyond this many, a version remembers only that there were such names, and not which came together. */
const MOST_REMEMBERED = 32;

export function headersOf({ files, memory }: SourceInput): Headers {
  const remembered = memory?.columns ?? [];
  const lists = files.map((file) => file.columns.map((column) => column.name));
  const keyOf = columnKeys([remembered, ...lists]);
  const names: string[] = [];
  const places = new Map<string, number>();
  const placeOf = (name: string) => {
    const key = keyOf(name);
    const known = places.get(key);
    if (known !== undefined) return known;
    places.set(key, names.length);
    names.push(name);
    return names.length - 1;
  };
  remembered.forEach(placeOf);

  const headers = new Map<string, Header>();
  const note = (list: string[]) => {
    const own = new Set(list.map(placeOf));
    const key = Int32Array.from(own).sort().join();
    const header = headers.get(key) ?? { places: own, files: [] };
    headers.delete(key);
    headers.set(key, header);
    return header;
  };
  for (const list of rememberedLists(memory)) note(list);
  for (const [at, list] of lists.entries()) if (list.length > 0) note(list).files.push(must(files[at]).label);
  return { names, placeOf, headers: [...headers.values()] };
}

function rememberedLists(memory: SourceMemory | undefined): string[][] {
  if (!memory) return [];
  const { columns, headers } = memory;
  return headers?.map((marks) => columns.filter((_, at) => marks[at] === '1')) ?? [columns];
}

export function rememberedHeaders({ names, headers }: Headers): SourceMemory['headers'] {
  if (headers.length < 2 || headers.length > MOST_REMEMBERED) return undefined;
  return headers.map(({ places }) => names.map((_, at) => (places.has(at) ? '1' : '0')).join(''));
}
