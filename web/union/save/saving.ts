import type { Definition } from '../../../jobs/definition/job-schema.ts';
import { shortDigest } from '../../../jobs/definition/short-digest.ts';
import type { Diagnostic } from '../../../jobs/diagnostics.ts';
import { hasCode, must } from '../../../jobs/errors.ts';
import { type JobView, NO_VERSION } from '../../../jobs/records/job-record.ts';
import type { Permissions } from '../../../jobs/records/run-record.ts';
import { jobHref, runHref } from '../../shell/route.ts';
import { api, queries } from '../../shell/session.ts';
import type { Draft } from '../draft.ts';
import { edit, editSettings } from '../editor.ts';
import { lossOf } from './job-to-save.ts';
import { targetView } from './target-queries.ts';
import type { Targeted } from './target-settings.ts';

/** No job has it, so the server refuses, and says who has changed or deleted the job. */
const OUTDATED_VERSION = 'outdated';

export interface SaveRequest {
  draft: Draft;
  settings: Targeted;
  definition: Definition;
  /** The loss of rows to which the user has agreed. */
  agreed: string | undefined;
  /** The notices that the user has been shown. */
  known: Diagnostic[];
  /** Whether a recurring job is to run at once. With `leave`, which says what that run may do, it always is. */
  runsNow: boolean;
  leave: Permissions | undefined;
  /** The same for as long as the dialog is open, so that a second try after a lost answer starts no second run. */
  dialogId: string;
}

/** Without a `place` to go on to, nothing is saved yet, because the user has to be asked first. */
export interface SaveOutcome {
  place?: string;
  warnings?: Diagnostic[];
}

export const savedJobOrNone = (name: string): Promise<JobView | undefined> =>
  api()
    .job(name)
    .catch((error) => (hasCode(error, 'not_found') ? undefined : Promise.reject(error)));

/** The only version that may be overwritten: that of the job from which the draft was opened, be it by way of a run. */
async function versionSeen({ opened, seen }: Draft, { name, schedule }: Definition): Promise<string | undefined> {
  if (name === undefined || name !== opened) return NO_VERSION;
  if (!schedule) return undefined;
  const saved = await savedJobOrNone(name);
  return saved && JSON.stringify(saved.definition) === seen ? saved.version : OUTDATED_VERSION;
}

export async function save(request: SaveRequest): Promise<SaveOutcome> {
  const { draft, settings, definition, agreed, known, runsNow, leave, dialogId } = request;
  // The dataset may have come, or gained another job's rows, since the dialog looked.
  const { held, running } = await queries.fetchQuery(targetView(settings.target));
  const loss = lossOf(draft, settings, held ?? undefined);
  if (loss !== undefined && loss !== agreed) return {};
  // Its run has made a suggested name move on.
  if (draft.settings.name === undefined && running.some((name) => name === settings.name)) return {};

  const ifVersion = await versionSeen(draft, definition);
  const { diagnostics } = await api().check(definition, ifVersion);
  const warnings = diagnostics.filter(({ message }) => !known.some((each) => each.message === message));
  if (warnings.length > 0) return { warnings };

  // A name that was only suggested would move on once the job is there, and a second try would save a second job.
  editSettings({ name: definition.name });
  const { run, job } = await api().submit(definition, `${dialogId}-${shortDigest(definition)}`, ifVersion);
  if (run) return { place: runHref(run.id) };
  const saved = must(job);
  if (!runsNow && !leave) return { place: jobHref(saved.name) };
  // Should the run not start, the draft goes on as an edit of what has been saved.
  edit((current) => ({ ...current, opened: saved.name, seen: JSON.stringify(saved.definition) }));
  return { place: runHref((await api().trigger(saved.name, leave)).id) };
}
