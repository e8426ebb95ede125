import type { Ledger } from '../../infra/ledger/ledger.ts';
import { byText, groupBy } from '../../jobs/collections.ts';
import { toUnion, usesPeriod } from '../../jobs/definition/job.ts';
import type { AfterCursor, Handover, Hold } from '../../jobs/records/trigger-records.ts';
import { sameWindow, type Window } from '../../jobs/time/time-range.ts';
import type { SchedulerServices } from '../services.ts';
import { hasWindows, InputWindows } from './input-windows.ts';
import { faultOf, holdBy, type Input, lastSuccesses, type NextStep } from './inputs.ts';

/** A hold names no more windows than these. `jobs show` lists all that are missing. */
const MOST_LACKING = 5;

/** The windows of an input's successes since the one that was taken. Each success names the one before it. */
async function handoversOf(ledger: Ledger, { name, state }: Input, cursor: AfterCursor): Promise<Handover[]> {
  const taken = cursor.taken.find(({ job }) => job === name)?.run;
  const handovers: Handover[] = [];
  let id = state.lastSuccess?.run;
  while (id !== undefined && id !== taken) {
    const run = await ledger.run(id);
    if (run?.window && usesPeriod(toUnion(run.definition))) handovers.push({ job: name, run: id, window: run.window });
    id = run?.previousSuccess;
  }
  return handovers.reverse();
}

/** An input without windows has nothing to show for one, so it must have succeeded since the window ended. */
function holdsOfOthers(inputs: Input[], window: Window | undefined): Hold[] {
  return inputs.flatMap((input) => {
    const isStale = window !== undefined && (input.state.lastSuccessAt ?? '') < window.before;
    return faultOf(input) ?? (isStale ? holdBy(input, `has not succeeded since ${window.before}`) : []);
  });
}

/** These only explain why no new window has come. A window that is already pending runs all the same. */
function holdsOfWindowed(inputs: Input[], { lacking }: AfterCursor): Hold[] {
  return inputs.flatMap((input) => {
    const own = lacking.filter(({ job }) => job === input.name);
    const gaps = own.map(({ window }) => holdBy(input, `lacks the window ${window.from} to ${window.before}`));
    return [faultOf(input) ?? [], gaps].flat();
  });
}

/** Turns what was passed on into the job's own windows. One that an input lacks is dropped: that input will pass it on. */
function withOwnWindows(cursor: AfterCursor, windows: InputWindows): AfterCursor {
  const own = cursor.pending.flatMap((handover) =>
    windows.within(handover.window).map((window) => ({ ...handover, window })),
  );
  const gaps = [...cursor.lacking, ...cursor.pending, ...own].flatMap(({ window }) =>
    windows.jobsThatLack(window).map((job) => ({ job, window })),
  );
  const distinct = [...groupBy(gaps, (gap) => JSON.stringify(gap)).values()].map(([gap]) => gap);
  return {
    ...cursor,
    pending: own.filter(({ window }) => windows.jobsThatLack(window).length === 0).sort(oldestFirst),
    lacking: distinct.sort(oldestFirst).slice(-MOST_LACKING),
  };
}

const oldestFirst = (a: { window: Window }, b: { window: Window }) => byText(a.window.from, b.window.from);

/** For a window job: each window that an input has published gets a run, once every input has it. */
export async function afterWindows(
  services: SchedulerServices,
  before: AfterCursor,
  inputs: Input[],
): Promise<NextStep> {
  const windowed = inputs.filter(hasWindows);
  const others = inputs.filter((input) => !hasWindows(input));
  const handovers = await Promise.all(windowed.map((input) => handoversOf(services.ledger, input, before)));
  const pending = [...before.pending, ...handovers.flat()].sort(oldestFirst);
  const collected = { ...before, pending, taken: lastSuccesses(inputs) };
  // The store is asked only when there is news. A window that is pending has been found whole already.
  const hasNews = pending.length > before.pending.length;
  const cursor = hasNews ? withOwnWindows(collected, await InputWindows.read(services, windowed)) : collected;

  const window = cursor.pending[0]?.window;
  const holds = holdsOfOthers(others, window);
  const heldBy = [...holdsOfWindowed(windowed, cursor), ...holds];
  if (!window || holds.length > 0) return { cursor: { ...cursor, heldBy } };
  const isThis = (handover: Handover) => sameWindow(handover.window, window);
  const causes = cursor.pending.filter(isThis).map(({ job, run }) => ({ job, run }));
  const rest = cursor.pending.filter((handover) => !isThis(handover));
  return { cursor, start: { causes, window, cursor: { ...cursor, pending: rest, heldBy } } };
}
