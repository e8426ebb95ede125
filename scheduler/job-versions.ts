import { createHash } from 'node:crypto';
import { unique } from '../jobs/collections.ts';
import { type Definition, definitionSchema } from '../jobs/definition/job-schema.ts';
import { type KeyPath, pathInWords } from '../jobs/definition/schema-issues.ts';
import { diagnostic } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { NO_VERSION, type SavedJob } from '../jobs/records/job-record.ts';
import { quoted, shellWord } from '../jobs/wording.ts';

const VERSION_DIGITS = 12;
const LONGEST_VALUE = 200;

/** A digest of the definition. A run or a pause leaves it as it is, and a job of any release has one. */
export function versionOf(saved: SavedJob | undefined): string {
  if (!saved) return NO_VERSION;
  return createHash('sha256').update(JSON.stringify(saved.definition)).digest('hex').slice(0, VERSION_DIGITS);
}

/** Refuses unless the job is as the caller last saw it. */
export function checkVersion(name: string, current: SavedJob | undefined, seen: string | undefined): void {
  if (seen === undefined || seen === versionOf(current)) return;
  const by = current?.updatedBy ? ` by ${current.updatedBy}` : '';
  const message = current
    ? `The job ${quoted(name)} was saved${by} at ${current.updatedAt}, in a version that you have not seen (${versionOf(current)}), so it is left as it is. Open it again, or see it with "unionyard jobs show ${shellWord(name)} --definition".`
    : `The job ${quoted(name)} has been deleted since you saw it, so it is not saved. Submit it as a new job if it should come back.`;
  throw new UnionyardError('refused', diagnostic('job_changed', message));
}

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
