import { sum } from '../../jobs/collections.ts';
import { allSources } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import { findField } from '../../jobs/plan/column-lookup.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import { periodBounds, scaleOf } from '../../jobs/time/periods.ts';
import type { Moment, SourceBounds } from '../../jobs/time/time-range.ts';
import { isTemporal } from '../../jobs/types/column-type.ts';
import { count } from '../../jobs/wording.ts';
import type { Plan } from '../planning/plan.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { overlapsLoad } from './append-window.ts';
import { countTimes } from './count-times.ts';
import { partsHolding, typedColumn } from './earlier-parts.ts';
import type { Prepared } from './target.ts';

function boundsOfFeed({ origin }: Feed, plan: Plan, moment: Moment, timezone: string): SourceBounds[] {
  if (origin.kind !== 'source') return [];
  const { name: source, definition } = must(plan.sources[origin.index]);
  const { window } = origin;
  if (definition?.time?.last === 'period' && definition.time.column === undefined) {
    return [{ source, scale: 'path', ...must(periodBounds(moment, timezone, source, 'path')) }];
  }
  // A column without values does not say whether it holds dates or times.
  if (!window?.period || !isTemporal(window.read.type)) return [];
  return [{ source, scale: scaleOf(window.read.type), from: must(window.from), before: must(window.before) }];
}

/** The values that this run's window takes from each source. */
export const boundsTaken = ({ job, plan, moment }: Prepared): SourceBounds[] =>
  sourceFeeds(plan.feeds).flatMap((feed) => boundsOfFeed(feed, plan, moment, job.timezone));

/** Refuses a window of which the target has rows from a load of the same files. */
export async function checkLoads(prepared: Prepared, stage: RunStage): Promise<void> {
  const { job, base, batching, plan } = prepared;
  const [load] = batching.loads ?? [];
  if (!load || !base || !plan.earlier) return;
  const name = allSources(job.sources).find(({ time }) => time?.last === 'period')?.time?.column ?? '';
  const place = findField(plan.columns, name);
  const type = plan.columns[place]?.type;
  if (!type || !isTemporal(type)) throw overlapsLoad(prepared, load, 'what may be rows');

  const loaded = partsHolding(batching.loads ?? [], base, plan.earlier).map(({ piece }) => piece);
  const { origin } = plan.earlier.feed;
  const time = typedColumn(plan, plan.earlier.feed, place);
  const ranges = boundsTaken(prepared).filter(({ scale }) => scale !== 'path');
  const counts = await countTimes({ origin, time }, [loaded], ranges, plan, stage);
  const held = sum(counts, ({ rows }) => Math.max(0, ...rows));
  if (held > 0) throw overlapsLoad(prepared, load, count(held, 'row'));
}
