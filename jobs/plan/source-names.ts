import type { Source } from '../definition/source-schema.ts';

/** A nested plain union lends its rows the names of the sources within, unless it has a name of its own. */
export function isTransparent(source: Source): boolean {
  return (
    Boolean(source.sources) &&
    (source.operation ?? 'union') === 'union' &&
    !source.summarize &&
    source.name === undefined
  );
}

function stemOf(path: string): string {
  const segments = path.split('/').filter(Boolean);
  const pattern = segments.findIndex((segment) => /[*?]/.test(segment));
  const last = (pattern > 0 ? segments[pattern - 1] : segments.at(-1)) ?? path;
  return (
    last.replace(/(\.(csv|tsv|txt|psv|tab|jsonl|ndjson|json|parquet|parq|pq|zip|xlsx|xlsm))?(\.(gz|zst))?$/i, '') ||
    last
  );
}

function datasetLabelOf({ dataset, version }: Source): string | undefined {
  const name = dataset?.split('/').at(-1);
  return version === undefined ? name : `${name}@${version}`;
}

/** The name of every source of a job, nested ones too. */
export function nameSources(sources: Source[], names = new Map<Source, string>()): Map<Source, string> {
  const flattened = (list: Source[]): Source[] =>
    list.flatMap((source) => (isTransparent(source) ? flattened(source.sources ?? []) : [source]));
  flattened(sources).forEach((source, at) => {
    const own = datasetLabelOf(source) ?? source.table ?? (source.path === undefined ? undefined : stemOf(source.path));
    names.set(source, source.name ?? own ?? `union_arg${at}`);
    if (source.sources) nameSources(source.sources, names);
  });
  return names;
}

/** The sources that have rows of their own, in order. A source's place in this list is its index in a plan. */
export function leavesOf(sources: Source[]): Source[] {
  return sources.flatMap((source) => (source.sources ? leavesOf(source.sources) : [source]));
}
