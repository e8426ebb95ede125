import { createHash } from 'node:crypto';
import { command, diagnostic, say } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { NO_VERSION, type SavedJob } from '../jobs/records/job-record.ts';
import { quoted } from '../jobs/wording.ts';

const VERSION_DIGITS = 12;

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
    ? say`The job ${quoted(name)} was saved${by} at ${current.updatedAt}, in a version that you have not seen (${versionOf(current)}), so it is left as it is. Open it again, or see it with ${command('jobs show', name, '--definition')}.`
    : `The job ${quoted(name)} has been deleted since you saw it, so it is not saved. Submit it as a new job if it should come back.`;
  throw new UnionyardError('refused', diagnostic('job_changed', message));
}
