import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { call, constant, expectFamily } from '../expressions/bind.ts';
import { periodBounds, scaleOf } from '../time/periods.ts';
import { iso, rangeOf, type TimeRange, wallClock } from '../time/time-range.ts';
import {
  BOOLEAN,
  type ColumnType,
  isTemporal,
  isZoned,
  NULL,
  TIMESTAMP,
  TIMESTAMPTZ,
  typeName,
} from '../types/column-type.ts';
import { jobLine } from '../wording.ts';
import { attempt, bindTo, filled } from './bound-expressions.ts';
import { placesOf } from './column-steps.ts';
import type { Feed, Operation, Value } from './flow.ts';
import {
  type Context,
  type Field,
  feedOf,
  findField,
  type Shape,
  typeOfWant,
  verdictOf,
  type Want,
  WantList,
  wantOwn,
} from './shape.ts';

function filtered(shape: Shape, needs: Want[], add: (feed: Feed, values: Value[]) => Feed): Shape {
  return {
    ...shape,
    feeds: (wants) =>
      shape
        .feeds([...wants, ...needs])
        .map((feed) => add({ ...feed, values: feed.values.slice(0, wants.length) }, feed.values.slice(wants.length))),
  };
}

export function where(shape: Shape, text: string, owner: string, context: Context): Shape {
  const list = new WantList();
  const test = attempt(text, `where of ${owner}`, context, (syntax) =>
    expectFamily('boolean', bindTo(shape, syntax, list, owner, context), 'a filter'),
  );
  if (!test) return shape;
  return filtered(shape, list.wants, (feed, values) => ({ ...feed, filters: [...feed.filters, filled(test, values)] }));
}

/** The range as the column counts it: values without a zone are on the clocks of the job's zone. */
function rangeFor(
  type: ColumnType,
  time: NonNullable<Source['time']>,
  owner: string,
  { moment, timezone }: Context,
): TimeRange {
  if (time.last === 'period') return periodBounds(moment, timezone, owner, scaleOf(type)) ?? {};
  const { from, before } = rangeOf(time, moment, timezone);
  const bound = (millis: number | undefined) =>
    millis === undefined || isZoned(type) ? millis : wallClock(millis, timezone);
  return { from: bound(from), before: bound(before) };
}

export function timeFilter(shape: Shape, time: NonNullable<Source['time']>, owner: string, context: Context): Shape {
  if (time.column === undefined) return shape;
  const [place = -1] = placesOf(shape, [time.column], 'time', owner, context);
  if (place < 0) return shape;
  const want = wantOwn(shape, place, context);
  if (!isTemporal(want.type) && want.type.kind !== 'null') {
    const advice = `Add "${jobLine('types', time.column, 'timestamp')}" (or date, or timestamptz) if its values are times.`;
    context.findings.conflict(
      `time: ${time.column} is ${typeName(want.type)} in ${owner}, so rows cannot be picked by it. ${advice}`,
      { column: time.column },
    );
    return shape;
  }
  const range = rangeFor(want.type, time, owner, context);
  const type = isZoned(want.type) ? TIMESTAMPTZ : TIMESTAMP;
  return filtered(shape, [want], (feed, [value = constant(null, NULL)]) => {
    const compare = (name: string, millis: number | undefined) =>
      millis === undefined ? [] : [call(name, BOOLEAN, call('instant', type, value), constant(iso(millis), type))];
    const direct = feed.origin.kind === 'source' && value.kind === 'read' && value.fallback === undefined;
    return {
      ...feed,
      origin:
        feed.origin.kind === 'source' && direct
          ? { ...feed.origin, window: { ...range, read: value, period: time.last === 'period' } }
          : feed.origin,
      filters: [...feed.filters, ...compare('>=', range.from), ...compare('<', range.before)],
    };
  });
}

/** `amount desc`, or a column's whole name. */
function sortKeyOf(fields: Field[], entry: string): { name: string; descending: boolean } {
  const match = findField(fields, entry) < 0 ? /^(.*\S)\s+(asc|desc)$/is.exec(entry) : null;
  return { name: match?.[1] ?? entry, descending: match?.[2]?.toLowerCase() === 'desc' };
}

export function sorted(shape: Shape, orderBy: string[], context: Context): Shape {
  const keys = orderBy.map((entry) => sortKeyOf(shape.fields, entry));
  const places = placesOf(
    shape,
    keys.map((key) => key.name),
    'orderBy',
    'The result',
    context,
  );
  if (places.includes(-1)) return shape;
  for (const field of places.map((place) => must(shape.fields[place]))) {
    if (verdictOf(field).reason)
      context.findings.notice(`Rows are ordered by ${field.name} as text.`, { column: field.name });
  }
  const feeds = (wants: Want[]): Feed[] => {
    const list = new WantList();
    const order = places.map((place, at) => ({
      input: list.placeOf(wantOwn(shape, place, context)),
      descending: must(keys[at]).descending,
    }));
    const keyCount = list.wants.length;
    const picks = wants.map((want) => list.placeOf(want));
    const operation: Operation = { kind: 'sort', order, keys: keyCount, inputs: list.wants.map(typeOfWant) };
    return [feedOf(operation, [shape.feeds(list.wants)], (column) => picks.map(column))];
  };
  return { ...shape, feeds };
}
