import { byText } from '../collections.ts';
import { overlaps, type Window } from './time-range.ts';

/** What is left of a window when these others are taken out of it. */
export function uncovered(window: Window, others: readonly Window[]): Window[] {
  const gaps: Window[] = [];
  let from = window.from;
  const overlapping = others.filter((other) => overlaps(other, window));
  for (const other of overlapping.sort((a, b) => byText(a.from, b.from))) {
    if (other.from > from) gaps.push({ from, before: other.from });
    if (other.before > from) from = other.before;
  }
  return from < window.before ? [...gaps, { from, before: window.before }] : gaps;
}

/** The stretches of time that these windows cover together, oldest first. */
export function joined(windows: readonly Window[]): Window[] {
  const stretches: Window[] = [];
  for (const { from, before } of windows.toSorted((a, b) => byText(a.from, b.from))) {
    const open = stretches.at(-1);
    if (!open || from > open.before) stretches.push({ from, before });
    else if (before > open.before) open.before = before;
  }
  return stretches;
}
