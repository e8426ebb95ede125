import { sum, unique } from '../../jobs/collections.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { backfill, type Diagnostic, diagnostic, say } from '../../jobs/diagnostics.ts';
import type { Window } from '../../jobs/time/time-range.ts';
import { count, listed } from '../../jobs/wording.ts';

export interface Late {
  file: string;
  window: Window;
  rows?: number;
}

/** One notice for each stretch of adjoining windows, so that one backfill takes it in. */
export function lateNotices(job: Job, late: Late[]): Diagnostic[] {
  const stretches: (Window & { late: Late[] })[] = [];
  for (const each of late.sort((a, b) => Date.parse(a.window.from) - Date.parse(b.window.from))) {
    const open = stretches.at(-1);
    if (open && each.window.from <= open.before)
      Object.assign(open, { before: each.window.before, late: [...open.late, each] });
    else stretches.push({ ...each.window, late: [each] });
  }
  return stretches.map(({ from, before, late: found }) => {
    const rows = sum(found, (each) => each.rows ?? 0);
    const files = `${rows > 0 ? `${count(rows, 'row')} in ` : ''}${listed(unique(found.map((each) => each.file)))}`;
    return diagnostic(
      'late_data',
      say`Late data for ${from} to ${before}, which is already published: ${files}. To take it in: ${backfill(job.name, { from, before }, true)}`,
    );
  });
}

export function timelessNotices(timeless: { file: string; rows: number }[]): Diagnostic[] {
  if (timeless.length === 0) return [];
  const rows = sum(timeless, (each) => each.rows);
  const words = `No window takes a row without a time: ${count(rows, 'row')} in ${listed(timeless.map((each) => each.file))}.`;
  return [diagnostic('rows_without_time', words)];
}

export function quietNotices(quiet: string[]): Diagnostic[] {
  if (quiet.length === 0) return [];
  return [diagnostic('window_without_rows', `No row of ${listed(quiet)} lies in the run's window.`)];
}
