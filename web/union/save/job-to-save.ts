import { datasetNameOf } from '../../../jobs/definition/dataset-name.ts';
import { keepsRows, usesPeriod } from '../../../jobs/definition/job.ts';
import { type Definition, definitionSchema } from '../../../jobs/definition/job-schema.ts';
import { withSources } from '../../../jobs/definition/query.ts';
import { shortDigest } from '../../../jobs/definition/short-digest.ts';
import { hasCode } from '../../../jobs/errors.ts';
import type { Held, TargetView } from '../../../jobs/records/target-view.ts';
import { type Draft, definitionOf, draftOf, unionOf, workspaceOf } from '../draft.ts';
import { NIGHTLY } from './repeat.ts';
import type { Target, Targeted } from './target-settings.ts';

/** Leaves room for a suffix within the 200 characters of a job's name. */
const LONGEST_STEM = 180;

/** The draft's job with its query compiled, since a query may hold a target and periods too. */
export function compiled(draft: Draft): Definition {
  const definition = definitionOf(draft);
  try {
    return withSources(definition);
  } catch (error) {
    if (hasCode(error, 'invalid_job')) return definition;
    throw error;
  }
}

export const isWindowed = (draft: Draft): boolean => usesPeriod({ sources: compiled(draft).sources ?? [] });

export function withDefaults(draft: Draft): Targeted {
  const place = { workspace: workspaceOf(draft), collection: 'curated', dataset: '' };
  const target: Target = { ...place, ...compiled(draft).target };
  if (!isWindowed(draft)) return { ...draft.settings, target };
  return {
    ...draft.settings,
    target: { ...target, mode: target.mode ?? 'append' },
    schedule: draft.settings.schedule ?? { cron: NIGHTLY },
  };
}

/**
 * A dataset knows by a job's name what that job has added. So a one-time job that adds rows is named for what it
 * selects, and a recurring one takes no name that has added rows before. The server lets a job replace its own
 * rows unasked, so none takes the name of a run that has yet to publish.
 */
export function suggestedName(draft: Draft, saved: string[], view: TargetView | undefined): string {
  const { target, schedule } = withDefaults(draft);
  const stem = [...`union-${target.workspace}-${target.dataset}`].slice(0, LONGEST_STEM).join('');
  const base = keepsRows(target) && !schedule ? `${stem}-${shortDigest(unionOf(draft))}` : stem;
  const addedBefore = schedule && keepsRows(target) ? view?.held?.jobs : undefined;
  const taken = new Set([saved, view?.running ?? [], addedBefore ?? []].flat());
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}-${number}`;
  return name;
}

/** Whether the draft is an edit of the recurring job that alone fills this dataset, and already replaces it. */
function replacesOwnRows({ seen, opened }: Draft, { name, target }: Targeted, held: Held): boolean {
  const before: Definition['target'] = seen && JSON.parse(seen).target;
  if (name !== opened || held.target.mode !== 'replace' || keepsRows(before ?? target)) return false;
  return held.jobs.every((job) => job === name);
}

/** Names the rows that the job would discard, if it would. Leave that was given for them holds for no others. */
export function lossOf(draft: Draft, settings: Targeted, held: Held | undefined): string | undefined {
  if (!held || keepsRows(settings.target) || replacesOwnRows(draft, settings, held)) return undefined;
  return JSON.stringify([datasetNameOf(settings.target), held.jobs]);
}

/** What decides a job's rows, as text. Parsing puts its keys into one order. */
function makingOf(draft: Draft): string {
  const { errorsInto, badFiles, retries, timeout, timezone, ...making } = unionOf(draft) ?? {};
  return JSON.stringify(definitionSchema.safeParse(making).data);
}

/** Whether the draft changes how a recurring job makes rows, while the rows that it made before stay in the target. */
export function leavesEarlierRows(draft: Draft, { name, target }: Targeted, held: Held): boolean {
  if (draft.seen === undefined || name !== draft.opened || !keepsRows(target)) return false;
  if (held.rows === 0 || !held.jobs.some((job) => job === name)) return false;
  return makingOf(draft) !== makingOf(draftOf(JSON.parse(draft.seen)));
}

export function jobToSave(draft: Draft, settings: Targeted, mayDiscard: boolean): Definition {
  const target: Target = mayDiscard ? { ...settings.target, mode: 'replace' } : settings.target;
  return definitionOf({ ...draft, settings: { ...settings, target } });
}
