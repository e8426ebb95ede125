import { isDeepStrictEqual } from 'node:util';
import { changesBetween } from '../../jobs/definition/changes.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { readJobFile } from '../../jobs/definition/job-file.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { checkEach, UnionyardError } from '../../jobs/errors.ts';
import type { AppliedJob, Deployment, Scope } from '../../jobs/records/deployment.ts';
import type { JobOrigin, SavedJob } from '../../jobs/records/job-record.ts';
import { quoted } from '../../jobs/wording.ts';

/** A job of a deployment, beside the saved one of its name. */
export interface Entry {
  job: Job;
  definition: Definition;
  origin: JobOrigin;
  saved: SavedJob | undefined;
  /** It is new, or its definition differs. */
  isChanged: boolean;
}

export function entriesOf({ jobs }: Deployment, savedJobs: SavedJob[]): Promise<Entry[]> {
  const savedByName = new Map(savedJobs.map((saved) => [saved.name, saved]));
  const fileByName = new Map<string, string>();
  return checkEach(jobs, async ({ text, origin }) => {
    const { file } = origin;
    const refusal = (code: string, message: string) =>
      new UnionyardError('invalid_job', diagnostic(code, `${file}: ${message}`, { file }));
    const { definition, job } = readJobFile(text, file, (given) => ({ definition: given, job: validJob(given) }));
    if (!definition.schedule)
      throw refusal('not_recurring', 'A job needs a "schedule" to be applied. "unionyard submit" runs one once.');
    const twin = fileByName.get(job.name);
    if (twin !== undefined) throw refusal('repeated_job', `${twin} also has a job named ${quoted(job.name)}.`);
    fileByName.set(job.name, file);
    const saved = savedByName.get(job.name);
    const isChanged = !saved || changesBetween(saved.definition, definition).length > 0;
    return { job, definition, origin, saved, isChanged };
  });
}

function placeInWords(origin: JobOrigin | undefined): string {
  return origin ? `${origin.file} of ${origin.set}` : '(not applied)';
}

/** What applying the entry does. A job that came from elsewhere is taken over, and the difference says so. */
export function outcomeOf({ job: { name }, definition, origin, saved }: Entry, notices: string[]): AppliedJob {
  if (!saved) return { name, action: 'create', changes: [], notices };
  const changes = changesBetween(saved.definition, definition);
  if (!isDeepStrictEqual(saved.origin, origin))
    changes.push(`applied from: ${placeInWords(saved.origin)} -> ${placeInWords(origin)}`);
  return { name, action: changes.length > 0 ? 'update' : 'unchanged', changes, notices };
}

const liesIn = ({ set, file }: JobOrigin, scope: Scope): boolean =>
  set === scope.set && (scope.path === '' || file === scope.path || file.startsWith(`${scope.path}/`));

/** The saved jobs that came from where this deployment does, and are no longer there. */
export function prunedBy({ prune }: Deployment, entries: Entry[], savedJobs: SavedJob[]): SavedJob[] {
  if (!prune) return [];
  const kept = new Set(entries.map(({ job }) => job.name));
  return savedJobs.filter(({ name, origin }) => {
    if (!origin || kept.has(name) || !prune.scopes.some((scope) => liesIn(origin, scope))) return false;
    // One folder may be applied to one server once for each region, say, with the region in the jobs' names.
    return Object.entries(origin.variables).every(([variable, value]) => prune.variables[variable] === value);
  });
}
