import { unique } from '../collections.ts';
import { type Definition, definitionSchema } from './job-schema.ts';
import { type KeyPath, pathInWords } from './schema-issues.ts';

const LONGEST_VALUE = 200;

/** A line for each value that differs. Parsing puts the keys whose order means nothing into one order. */
export const changesBetween = (before: Definition, after: Definition): string[] =>
  differences(definitionSchema.parse(before), definitionSchema.parse(after), []);

const isCollection = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function shown(value: unknown): string {
  return JSON.stringify(value)?.slice(0, LONGEST_VALUE) ?? '(not set)';
}

function differences(before: unknown, after: unknown, path: KeyPath): string[] {
  if (!isCollection(before) || !isCollection(after) || Array.isArray(before) !== Array.isArray(after))
    return before === after ? [] : [`${pathInWords(path)}: ${shown(before)} -> ${shown(after)}`];
  const lines = unique([...Object.keys(before), ...Object.keys(after)]).flatMap((key) =>
    differences(before[key], after[key], [...path, Array.isArray(before) ? Number(key) : key]),
  );
  // The entries of `add` are computed in their order.
  const oldOrder = Object.keys(before).filter((key) => key in after);
  const newOrder = Object.keys(after).filter((key) => key in before);
  if (oldOrder.some((key, at) => key !== newOrder[at]))
    lines.push(`${pathInWords(path)}, in the order: ${shown(oldOrder)} -> ${shown(newOrder)}`);
  return lines;
}
