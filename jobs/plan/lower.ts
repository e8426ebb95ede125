import type { Reading } from '../cells/reading.ts';
import type { Output } from '../definition/job.ts';
import { must } from '../errors.ts';
import type { Read, Value } from '../expressions/value.ts';
import { convert, substitute } from '../expressions/value.ts';
import { TEXT } from '../types/column-type.ts';
import type { Feed, Origin } from './flow.ts';
import type { Slot } from './inputs.ts';
import type { PrunedFilter, PrunedNode, PrunedProject, PrunedScan } from './pruned-nodes.ts';

/**
 * The last pass: projections and filters are folded into the scan or operation below them, which gives the feeds that
 * tasks run.
 */
export function lower(root: PrunedNode, output: Output): Feed[] {
  const feeds = lowerNode(root).flat();
  const isPlainCsv = output.format === 'csv' && !output.csv?.bom && !output.csv?.dateFormat;
  return isPlainCsv ? feeds.map(asWritten) : feeds;
}

/** One list of feeds for each member of the nearest union, since an operation may compare them. */
function lowerNode(node: PrunedNode): Feed[][] {
  switch (node.kind) {
    case 'scan':
      return [[feedOf({ kind: 'source', index: node.source }, node.values)]];
    case 'project':
      return lowerNode(node.input).map((feeds) => feeds.map((feed) => projected(feed, node)));
    case 'filter':
      return lowerNode(node.input).map((feeds) => feeds.map((feed) => filtered(feed, node)));
    case 'union':
      return node.inputs.map((input) => lowerNode(input).flat());
    case 'operation': {
      const { operation, values, required = [] } = node;
      const members = lowerNode(node.input).map((feeds) => feeds.map((feed) => withKeys(feed, required)));
      const sides = 'sides' in operation ? members : [members.flat()];
      return [[feedOf({ kind: 'operation', operation, sides }, values)]];
    }
  }
}

function feedOf(origin: Origin, values: readonly Value[]): Feed {
  return { origin, values: [...values], filters: [], checks: [] };
}

/** Values that read a feed's values, as values that read its origin. */
function inlined(values: readonly Value[], feed: Feed): Value[] {
  const replace = ({ column }: Read) => must(feed.values[column]);
  return values.map((value) => substitute(value, replace));
}

function projected(feed: Feed, node: PrunedProject): Feed {
  // A type that is declared above a filter does not apply to the rows which that filter drops.
  const checks = feed.filters.length > 0 ? [] : inlined(node.checks, feed).filter((value) => value.kind === 'read');
  return { ...feed, values: inlined(node.values, feed), checks: [...feed.checks, ...checks] };
}

function filtered(feed: Feed, node: PrunedFilter): Feed {
  return {
    ...feed,
    origin: withWindow(feed, node),
    values: inlined(node.values, feed),
    filters: [...feed.filters, ...inlined(node.predicates, feed)],
  };
}

export function withKeys(feed: Feed, required: readonly Pick<Read, 'column' | 'name'>[]): Feed {
  if (required.length === 0) return feed;
  return {
    ...feed,
    keys: required.map(({ column, name }) => ({ kind: 'key', name, value: must(feed.values[column]) })),
  };
}

/** A source can skip rows by their time only if that comes straight from its files. */
function withWindow({ origin, values }: Feed, { window }: PrunedFilter): Origin {
  if (!window || origin.kind !== 'source') return origin;
  const { column, period, ...range } = window;
  const read = must(values[column]);
  if (read.kind !== 'read' || read.fallback !== undefined) return origin;
  return { ...origin, window: { ...range, read, period } };
}

/** Gives every value as text, so that a cell which is already written as CSV output has it is checked but never cast. */
function asWritten(feed: Feed): Feed {
  const values = feed.values.map((value): Value => {
    const isCell =
      value.kind === 'read' && feed.origin.kind === 'source' && !value.forced && value.type.kind !== 'null';
    return isCell ? { ...value, type: TEXT } : convert(value, TEXT, '');
  });
  return { ...feed, values };
}

export function scansIn(node: PrunedNode): PrunedScan[] {
  if (node.kind === 'scan') return [node];
  return node.kind === 'union' ? node.inputs.flatMap(scansIn) : scansIn(node.input);
}

/** A source's slots, with the readings that its scan needs. */
export function lowerSlots(slots: (Slot | null)[][], scan: PrunedScan): (Slot | null)[][] {
  const amended = new Map(scan.amendments);
  const stated = new Map<number, Reading>();
  for (const value of scan.values) if (value.kind === 'read' && value.reading) stated.set(value.column, value.reading);
  if (amended.size + stated.size === 0) return slots;
  return slots.map((file) =>
    file.map((slot, column) => {
      if (!slot || slot.kind === 'typed') return slot;
      const reading = (slot.kind === 'cell' ? stated.get(column) : undefined) ?? amended.get(slot.reading);
      return reading ? { ...slot, reading } : slot;
    }),
  );
}
