import { sum } from '../../jobs/collections.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import { readJobFile } from '../../jobs/definition/job-file.ts';
import { checkSources, validJob } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { explain } from '../../jobs/errors.ts';

/** A draft need not have a target yet. */
function checked(definition: Definition): Definition {
  const union = definition.target?.dataset === undefined ? toUnion(definition) : validJob(definition);
  checkSources(union.sources, union.timezone, ['sources']);
  return definition;
}

function withoutFlag(fault: Diagnostic): Diagnostic {
  if (fault.code !== 'missing_variable') return fault;
  return { ...fault, message: `YAML line ${fault.line}: The page has no variables. Write the value in its place.` };
}

/** The job in a text that was edited on the page, or its faults with their lines. */
export function readEdited(text: string): { definition?: Definition; faults: Diagnostic[] } {
  try {
    return { definition: readJobFile(text, 'YAML', checked, {}), faults: [] };
  } catch (error) {
    return { faults: explain(error).diagnostics.map(withoutFlag) };
  }
}

/** Where a line, counted from 1, starts and ends in the text. */
export function spanOfLine(text: string, line: number): [number, number] {
  const lines = text.split('\n');
  const start = sum(lines.slice(0, line - 1), ({ length }) => length + 1);
  return [start, start + (lines[line - 1]?.length ?? 0)];
}
