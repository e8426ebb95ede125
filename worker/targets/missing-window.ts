import { diagnostic } from '../../jobs/diagnostics.ts';
import { listed, shellWord } from '../../jobs/wording.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import { filesThatCame, isOwedFiles } from '../sources/window-files.ts';
import type { Absence, BatchRequest } from './target.ts';

export function absenceOf({ job, moment, sources, permissions }: BatchRequest): Absence | undefined {
  if (!moment.window) return undefined;
  const windowed = sources.filter(({ definition }) => definition.time?.last === 'period');
  const hasNone = (source: ResolvedSource) => filesThatCame(source, moment, job.timezone).length === 0;
  const absent = windowed.filter(
    (source) => !source.definition.optional && isOwedFiles(source, moment, job.timezone) && hasNone(source),
  );
  if (absent.length === 0) return undefined;

  const { from, before } = moment.window;
  const isTotal = windowed.every(hasNone) && !permissions.allowMissing;
  const what = `No file came for the window ${from} to ${before} in ${listed(absent.map(({ name }) => name))}`;
  const command = `unionyard jobs backfill ${shellWord(job.name)} --from ${from} --before ${before}`;
  const message = isTotal
    ? `${what}, so it stays missing. Once it has come: ${command} (with --allow-missing if none will).`
    : `${what}, so the window is published without it.`;
  return { notice: diagnostic('window_without_files', message), isTotal };
}
