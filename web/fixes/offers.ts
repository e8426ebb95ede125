import { applyFix, findSource, needsSource } from '../../jobs/definition/apply-fix.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { type Diagnostic, fixesOf } from '../../jobs/diagnostics.ts';
import type { Fix, JobFix } from '../../jobs/fixes.ts';
import { labelOf } from './labels.ts';

/** A fix as far as a diagnostic settles it. */
export interface Offer {
  fix: JobFix;
  /** Its source's place in `allSources`, if it needs one and that is known. */
  at: number | undefined;
  /** Nothing is left for the user to choose. */
  isComplete: boolean;
}

/** Each fix once. To leave a column out needs no choice where the diagnostic is about one. */
export function offeredFixes(found: Diagnostic): Fix[] {
  const fixes = fixesOf(found).map((fix) =>
    fix.kind === 'set' && fix.key === 'exclude' ? { ...fix, value: fix.value ?? found.column } : fix,
  );
  return [...new Map(fixes.map((fix) => [labelOf(fix), fix])).values()];
}

/** Nothing, if the job has no place for the fix or has it already. */
export function offerOf(definition: Definition, found: Diagnostic, fix: JobFix): Offer | undefined {
  const isOfSource = needsSource(definition, fix);
  if (isOfSource && !definition.sources) return undefined;
  const source = ('source' in fix && fix.source) || found.source;
  const at = isOfSource ? findSource(definition, { source, file: found.file }) : undefined;
  const lacksValue = fix.kind === 'set' && fix.value === undefined;
  const isComplete = !lacksValue && (!isOfSource || at !== undefined);
  const isApplied = isComplete && JSON.stringify(applyFix(definition, fix, at)) === JSON.stringify(definition);
  return isApplied ? undefined : { fix, at, isComplete };
}

/** Where a job's bad rows go, unless its author says otherwise. */
export function rejectsDatasetOf({ target, sources }: Definition): string {
  const workspace = target?.workspace ?? sources?.[0]?.dataset?.split('/')[0] ?? 'main';
  return `${workspace}/errors/${target?.dataset ?? 'bad_rows'}`;
}
