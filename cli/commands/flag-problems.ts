import { unique } from '../../jobs/collections.ts';
import { InvalidJob } from '../../jobs/definition/invalid-job.ts';
import { checkDefinition } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { KeyPath, Problem } from '../../jobs/definition/schema-issues.ts';
import { UnionyardError } from '../../jobs/errors.ts';

const flagOf = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** The flag that sets a key of the definition. Every input has the same flags, so it does not matter which source. */
function flagAt(path: KeyPath): string {
  const [key = '', inner, innermost] = path.slice(path[0] === 'sources' && path.length > 2 ? 2 : 0).map(String);
  if (key === 'target' && innermost) return flagOf(`out-${innermost}`);
  if (key === 'checks' && inner === 'rules') return `--rule ${innermost}`;
  if ((key === 'csv' || key === 'checks') && inner) return flagOf(inner);
  if (key === 'time' && inner) return inner === 'column' ? '--time-column' : flagOf(inner);
  if (key === 'time') return 'The time filter';
  const isPair = typeof path.at(-1) === 'string' && inner !== undefined;
  return isPair ? `${flagOf(key)} ${inner}` : flagOf(key);
}

const inFlags = ({ path, message, detail }: Problem) => (detail && path.length > 0 ? flagAt(path) + detail : message);

/** What is wrong with a definition made from flags is a wrong call, and is said in the flags' names. */
export function fromFlags(value: object, check: (definition: Definition) => unknown = () => {}): Definition {
  try {
    const definition = checkDefinition(value);
    check(definition);
    return definition;
  } catch (error) {
    if (!(error instanceof InvalidJob)) throw error;
    throw new UnionyardError('usage', unique(error.problems.map(inFlags)).join('\n'));
  }
}
