import { allSources, type Job } from '../../jobs/definition/job.ts';
import { type Diagnostic, diagnostic, permit, say, setting } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import { findField } from '../../jobs/plan/column-lookup.ts';
import type { MergeKey, Version } from '../../jobs/records/version.ts';
import { filledBatches } from './input-records.ts';
import { type Batching, type BatchRequest, refuseUnlessSubmitted } from './target.ts';

// A merged dataset records its key. Rows that lost under that key are gone, so another key cannot simply take over.

export const mergeKeyOf = ({ name, key, latestBy }: Job): MergeKey => ({ job: name, columns: must(key), latestBy });

const inWords = ({ columns, latestBy }: MergeKey) =>
  `the key ${columns.join(', ')}${latestBy === undefined ? '' : `, latest by ${latestBy}`}`;

/** Whether the dataset was merged by the job's key and `latestBy`, whichever names the job now gives those columns. */
export function isKeyedAsAsked({ key: recorded }: Version, job: Job): boolean {
  if (!recorded) return false;
  const renames = [job, ...allSources(job.sources)].flatMap((each) => Object.entries(each.rename ?? {}));
  const isAlike = (a: string, b: string) => findField([{ name: a }], b) === 0;
  const isNow = (was: string, name: string) =>
    isAlike(was, name) || renames.some(([from, to]) => isAlike(was, from) && isAlike(to, name));
  const { columns, latestBy } = mergeKeyOf(job);
  const hasSameKey =
    recorded.columns.every((was) => columns.some((name) => isNow(was, name))) &&
    columns.every((name) => recorded.columns.some((was) => isNow(was, name)));
  if (recorded.latestBy === undefined || latestBy === undefined) return hasSameKey && recorded.latestBy === latestBy;
  return hasSameKey && isNow(recorded.latestBy, latestBy);
}

function refuseUnlessForced(request: BatchRequest, danger: Diagnostic): void {
  if (!request.permissions.force) refuseUnlessSubmitted(request, danger);
}

/** Another key is taken when every row is read again, or when the user asks to apply it to the rows that are left. */
export function checkKeyEdit(request: BatchRequest, base: Version, { kept }: Batching): void {
  const { job, permissions } = request;
  if (!base.key || base.rows === 0 || isKeyedAsAsked(base, job)) return;
  const filled = filledBatches(base);
  if (permissions.reload !== undefined && !kept.some(({ key }) => filled.has(key))) return;
  const by = base.key.job === job.name ? '' : ` by the job ${base.key.job},`;
  const words = say`${job.target.dataset} was merged${by} with ${inWords(base.key)}, and ${job.name} now has ${inWords(mergeKeyOf(job))}. The rows that lost are gone, and more could be removed. To merge all files again, run it with ${permit('reload', '*')}. To apply the change to the rows that are left, run it once with ${permit('force')}.`;
  refuseUnlessForced(request, diagnostic('key_changed', words));
}

/** The job that merges would remove what another job appends, or find its keys repeated. */
export function checkAppendToMerged(request: BatchRequest): void {
  const { job, base, report } = request;
  if (!base?.key || job.target.mode !== 'append') return;
  const { dataset } = job.target;
  if (base.key.job === job.name) {
    report.notices.push(diagnostic('key_dropped', `${dataset} was merged so far. Appended rows may repeat its keys.`));
    return;
  }
  const words = say`The job ${base.key.job} keeps one row for each key in ${dataset}, and ${job.name} would append rows that repeat them. Let it merge too, with ${inWords(base.key)}. To append all the same, run it with ${permit('force')}.`;
  refuseUnlessForced(request, diagnostic('append_to_merged', words, { fix: setting('target.mode', 'merge') }));
}
