import { type Span, spanEndsIn, spanOfPath, spanOverlaps } from '../../jobs/time/dated-paths.ts';
import { periodBounds } from '../../jobs/time/periods.ts';
import { iso, type Moment } from '../../jobs/time/time-range.ts';
import type { ResolvedSource } from './resolve.ts';
import type { ResolvedFile } from './resolved-file.ts';

const DAY = 86_400_000;

const lengthOf = ({ from, before }: Span) => before - from;
const monthOf = (millis: number) => iso(millis).slice(0, 'yyyy-mm'.length);

/** Whether the date in a path is one of the run's window. Nothing, if the path has no date or the source no window. */
export function isDatedForWindow(
  location: string,
  { definition, name, base = '' }: ResolvedSource,
  moment: Moment,
  timezone: string,
): boolean | undefined {
  const bounds = definition.time?.last === 'period' && periodBounds(moment, timezone, name, 'path');
  // A period's bounds are already on the job's clocks.
  const span = spanOfPath(location, base.length, 'UTC');
  if (!bounds || !span) return undefined;
  // An hourly job that picks rows by their time reads one day's file many times.
  const isRead = definition.time?.column !== undefined && lengthOf(span) > lengthOf(bounds);
  return (isRead ? spanOverlaps : spanEndsIn)(span, bounds);
}

/**
 * The files that have come for the run's time. A source that picks rows by a column reads all its files, but if each has
 * a date in its path, those dates still tell whether the window's file is among them.
 */
export function filesThatCame(source: ResolvedSource, moment: Moment, timezone: string): ResolvedFile[] {
  const files = [...source.files, ...(source.badFiles ?? []).map(({ file }) => file)];
  const { time } = source.definition;
  if (time?.last !== 'period' || time.column === undefined) return files;
  if (files.some((file) => file.published || file.table)) return files;
  const areForWindow = files.map((file) => isDatedForWindow(file.location, source, moment, timezone));
  return areForWindow.includes(undefined) ? files : files.filter((_, at) => areForWindow[at]);
}

/** A window in which no hour, day or month of the source's paths ends is owed no file. */
export function isOwedFiles(source: ResolvedSource, moment: Moment, timezone: string): boolean {
  const { definition, name, others } = source;
  if (definition.rows) return false;
  const bounds = definition.time?.last === 'period' && periodBounds(moment, timezone, name, 'path');
  const span = others.at(-1)?.span;
  if (!bounds || !span) return true;
  if (lengthOf(span) > DAY) return monthOf(bounds.before) !== monthOf(bounds.from);
  return Math.floor(bounds.before / lengthOf(span)) > Math.floor(bounds.from / lengthOf(span));
}
