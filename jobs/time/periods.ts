import { byText } from '../collections.ts';
import { type ColumnType, isZoned } from '../types/column-type.ts';
import {
  type Bounds,
  DAY_MILLIS,
  localTime,
  type Moment,
  type Period,
  rangeOfWindow,
  type Scale,
  sameWindow,
  type Window,
  wallClock,
} from './time-range.ts';

// A window is a stretch between two instants, but dates, times without a zone and dated paths are read off a clock. What
// that clock showed depends on the job's zone, which can be edited. So a window remembers the values that it took, and its
// neighbours begin and end exactly there.

export function scaleOf(type: ColumnType): Scale {
  if (type.kind === 'date') return 'date';
  return isZoned(type) ? 'instant' : 'clock';
}

function valueAt(instant: number, scale: Scale, { timezone, datesByStart }: Period): number {
  switch (scale) {
    case 'instant':
      return instant;
    case 'clock':
      return wallClock(instant, timezone);
    case 'path':
      return localTime(instant, timezone);
    case 'date':
      // A date belongs to the window in which its day ends.
      return (datesByStart ? Math.ceil : Math.floor)(localTime(instant, timezone) / DAY_MILLIS) * DAY_MILLIS;
  }
}

function recordedBounds({ bounds }: Period, source: string, scale: Scale): Bounds | undefined {
  const own = bounds.filter((each) => each.source === source);
  const found = own.find((each) => each.scale === scale) ?? own[0];
  return found && { from: found.from, before: found.before };
}

export interface BoundedWindow {
  window: Window;
  bounds: Bounds;
}

/** A period's bounds, moved so that they meet those of an adjoining window and overlap none. */
function fitted(period: Period, scale: Scale, earlier?: BoundedWindow, later?: BoundedWindow): Bounds {
  const { window } = period;
  const range = rangeOfWindow(window);
  const lowest = earlier?.bounds.before ?? -Infinity;
  const highest = later?.bounds.from ?? Infinity;
  const within = (value: number, least: number) => Math.max(least, Math.min(value, highest));
  const from = earlier?.window.before === window.from ? lowest : within(valueAt(range.from, scale, period), lowest);
  const before = later?.window.from === window.before ? highest : valueAt(range.before, scale, period);
  return { from, before: within(before, from) };
}

/** The values that each published window takes from a source, oldest first. */
export function publishedBounds(published: readonly Period[], source: string, scale: Scale): BoundedWindow[] {
  const periods = published.toSorted((a, b) => byText(a.window.from, b.window.from));
  const recorded = periods.map((period) => {
    const bounds = recordedBounds(period, source, scale);
    return bounds && { window: period.window, bounds };
  });
  const all: BoundedWindow[] = [];
  for (const [at, period] of periods.entries()) {
    all.push(recorded[at] ?? { window: period.window, bounds: fitted(period, scale, all.at(-1), recorded[at + 1]) });
  }
  return all;
}

/** The values that a run's window takes from a source. A window that is run again takes the same as before. */
export function periodBounds(moment: Moment, timezone: string, source: string, scale: Scale): Bounds | undefined {
  const { window, published = [] } = moment;
  if (!window) return undefined;
  const others = publishedBounds(published, source, scale);
  const again = others.find((other) => sameWindow(other.window, window));
  if (again) return again.bounds;
  const earlier = others.findLast((other) => other.window.before <= window.from);
  const later = others.find((other) => other.window.from >= window.before);
  return fitted({ window, timezone, bounds: [] }, scale, earlier, later);
}
