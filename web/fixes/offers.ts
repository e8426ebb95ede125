import { applyFix, findSource, needsSource } from '../../jobs/definition/apply-fix.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { type Diagnostic, fixesOf } from '../../jobs/diagnostics.ts';
import type { Fix, JobFix, Setting } from '../../jobs/fixes.ts';
import { KEYS } from './keys.ts';
import { labelOf } from './labels.ts';

/** A fix as far as a diagnostic settles it. */
export interface Offer {
  fix: JobFix;
  /** Its source's place in `allSources`, if it needs one and that is known. */
  at: number | undefined;
  /** Nothing is left for the user to choose. */
  isComplete: boolean;
}

/** A fix with what the diagnostic and the job say of its value, and for an example also the open choice. */
function variantsOf(fix: Fix, found: Diagnostic, definition: Definition): Fix[] {
  if (fix.kind !== 'set') return [fix];
  if (fix.key === 'exclude') return [{ ...fix, value: fix.value ?? fix.column ?? found.column }];
  if (fix.key === 'errorsInto') return [{ ...fix, value: definition.errorsInto ?? rejectsDatasetOf(definition) }];
  return KEYS[fix.key].orAnother ? [fix, { ...fix, value: undefined }] : [fix];
}

export function offeredFixes(found: Diagnostic, definition: Definition = {}): Fix[] {
  const fixes = fixesOf(found).flatMap((fix) => variantsOf(fix, found, definition));
  return [...new Map(fixes.map((fix) => [labelOf(fix), fix])).values()];
}

export const lacksColumn = ({ key, column }: Setting): boolean => KEYS[key].perColumn === true && column === undefined;

/** Nothing, if the job has no place for the fix or has it already. */
export function offerOf(definition: Definition, found: Diagnostic, fix: JobFix): Offer | undefined {
  const isOfSource = needsSource(definition, fix);
  if (isOfSource && !definition.sources) return undefined;
  const source = ('source' in fix && fix.source) || found.source;
  const at = isOfSource ? findSource(definition, { source, file: found.file }) : undefined;
  const isOpen = fix.kind === 'set' && (fix.value === undefined || lacksColumn(fix));
  const isComplete = !isOpen && (!isOfSource || at !== undefined);
  const isApplied = isComplete && JSON.stringify(applyFix(definition, fix, at)) === JSON.stringify(definition);
  return isApplied ? undefined : { fix, at, isComplete };
}

/** Where a job's bad rows go, unless its author says otherwise. */
export function rejectsDatasetOf({ sources }: Definition): string {
  return `${sources?.[0]?.dataset?.split('/')[0] ?? 'main'}/errors/bad_rows`;
}
