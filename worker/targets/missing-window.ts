import { backfill, diagnostic, permit, say } from '../../jobs/diagnostics.ts';
import { listed } from '../../jobs/wording.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { filesThatCame, isDatedForWindow, isOwedFiles } from '../sources/window-files.ts';
import type { Absence, BatchRequest, FilesBySource } from './target.ts';

export function absenceOf(request: BatchRequest, ofOtherWindows: FilesBySource): Absence | undefined {
  const { job, moment, sources, permissions } = request;
  if (!moment.window) return undefined;
  const windowed = sources.filter(({ definition }) => definition.time?.last === 'period');
  // Only its rows tell what an undated file is for. The jobs that this one follows vouch for their datasets' windows.
  const isUndatedDelivery = ({ location, published, table }: ResolvedFile, source: ResolvedSource) =>
    published || table
      ? job.trigger?.kind !== 'after'
      : isDatedForWindow(location, source, moment, job.timezone) === undefined;
  const hasNone = (source: ResolvedSource) =>
    filesThatCame(source, moment, job.timezone).every(
      (file) => ofOtherWindows.get(source.name)?.has(file.location) && isUndatedDelivery(file, source),
    );
  const absent = windowed.filter(
    (source) => !source.definition.optional && isOwedFiles(source, moment, job.timezone) && hasNone(source),
  );
  if (absent.length === 0) return undefined;

  const { from, before } = moment.window;
  const isTotal = windowed.every(hasNone) && !permissions.allowMissing;
  const what = `No file came for the window ${from} to ${before} in ${listed(absent.map(({ name }) => name))}`;
  const message = isTotal
    ? say`${what}, so it stays missing. Once it has come: ${backfill(job.name, moment.window)} (with ${permit('allowMissing')} if none will).`
    : `${what}, so the window is published without it.`;
  return { notice: diagnostic('window_without_files', message), isTotal };
}
