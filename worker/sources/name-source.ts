import { type Diagnostic, fixesOf } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';

type Sources = readonly { name: string; files: readonly { label: string }[] }[];

/** A fix for a file is made on the file's source, so such a diagnostic gets its name, unless several sources have the file. */
export function withSourceNames<T extends Diagnostic>(diagnostics: readonly T[], sources: Sources): T[] {
  return diagnostics.map((found) => {
    if (found.source !== undefined || found.file === undefined || fixesOf(found).length === 0) return found;
    const [owner, another] = sources.filter(({ files }) => files.some(({ label }) => label === found.file));
    return owner && !another ? { ...found, source: owner.name } : found;
  });
}

export function withSourcesNamed(error: unknown, sources: Sources): unknown {
  if (error instanceof UnionyardError) error.diagnostics = withSourceNames(error.diagnostics, sources);
  return error;
}
