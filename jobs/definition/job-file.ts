import { type Document, isMap, isNode, isPair, isScalar, LineCounter, parseDocument, stringify, visit } from 'yaml';
import { diagnostic, withoutRepeats } from '../diagnostics.ts';
import { UnionyardError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { InvalidJob } from './invalid-job.ts';
import { checkDefinition } from './job.ts';
import type { Definition } from './job-schema.ts';
import { literalOfNumber } from './literal.ts';
import type { KeyPath } from './schema-issues.ts';
import {
  escapeReferences,
  type Filled,
  fillVariables,
  maskReferences,
  readWhereTextIsRefused,
  type Variables,
} from './variables.ts';

/** Keys under which a bare `2024` is a name, not a number. */
const NAMING_KEYS = [
  'name',
  'columns',
  'exclude',
  'rename',
  'by',
  'column',
  'nulls',
  'workspace',
  'collection',
  'dataset',
  'path',
  'table',
];

/**
 * Reads a job file, YAML or JSON. `check` is given the definition, and its problems are reported with their lines.
 * Without `variables`, as for the body of a request, every value is taken as it is.
 */
export function readJobFile<T>(
  text: string,
  file: string,
  check: (definition: Definition, inName: Variables) => T,
  variables?: Variables,
): T {
  if (text.length > LIMITS.jobBytes)
    throw new UnionyardError('limit', `${file} is larger than the limit of 1 MiB for a job.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(variables ? maskReferences(text) : text, {
    lineCounter,
    stringKeys: true,
    prettyErrors: false,
  });
  const invalidAt = (offset: number, message: string, code = 'invalid_job') => {
    const { line } = lineCounter.linePos(offset);
    return diagnostic(code, `${file} line ${line}: ${message}`, { file, line });
  };
  const [fault] = document.errors;
  if (fault) throw new UnionyardError('invalid_job', invalidAt(fault.pos[0], `${fault.message}.`));
  try {
    const filled = variables && fillVariables(document, variables);
    if (filled?.faults.length) {
      const faults = filled.faults.map(({ offset, message, code }) => invalidAt(offset, message, code));
      throw new UnionyardError('invalid_job', withoutRepeats(faults));
    }
    return check(checkDefinition(plainValue(document, filled)), filled?.inName ?? {});
  } catch (error) {
    if (!(error instanceof InvalidJob)) throw error;
    const faults = error.problems.map(({ path, message }) => invalidAt(offsetOf(document, path), message));
    throw new UnionyardError('invalid_job', faults);
  }
}

export const writeJobFile = (definition: Definition): string =>
  stringify(definition, (_, value) => (typeof value === 'string' ? escapeReferences(value) : value), {
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });

/** The document as plain data, with no number rounded and no code such as `007` turned into a number. */
function plainValue(document: Document, filled: Filled | undefined): unknown {
  try {
    visit(document, {
      Scalar(role, node, ancestors) {
        if (role === 'key' && node.value === '__proto__') throw new Error('The name "__proto__" cannot be used');
        if (typeof node.value !== 'number' || node.source === undefined) return;
        const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
        const isData = keys.includes('rows') || keys.includes('defaults') || keys.at(-2) === 'add';
        const isName = NAMING_KEYS.includes(keys.at(-1) ?? '') || keys.at(-2) === 'rename';
        if (isData) node.value = literalOfNumber(node.source);
        else if (isName) node.value = node.source;
      },
    });
    if (filled?.bare.size) readWhereTextIsRefused(document, document.toJS(), filled);
    return document.toJS();
  } catch (cause) {
    throw new InvalidJob([
      {
        path: [],
        message: `${cause instanceof RangeError ? 'The job is nested too deeply' : (cause as Error).message}.`,
      },
    ]);
  }
}

function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1)) : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
