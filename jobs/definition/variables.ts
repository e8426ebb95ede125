import { type Document, isScalar, type Scalar, visit } from 'yaml';
import { nearest, quoted } from '../wording.ts';
import { definitionSchema } from './job-schema.ts';

export type Variables = Readonly<Record<string, string>>;

export interface VariableFault {
  code: string;
  offset: number;
  message: string;
}

const VARIABLE_NAME = /^[A-Za-z_][\w-]*$/;
const REFERENCE = /\$\$\{|\$\{(?:([^{}]*)\})?/g;
const ONLY_A_REFERENCE = /^\$\{[^{}]*\}$/;
const NUMBER_OR_BOOLEAN = /^(0|[1-9]\d{0,14}|true|false)$/;

/**
 * Within `{…}` or `[…]`, YAML would take the braces of a reference for structure. So they are parsed as two of Unicode's
 * noncharacters, which also keeps every offset.
 */
export const maskReferences = (text: string): string => text.replace(/\$\{([\w-]+)\}/g, '$$\uFDD0$1\uFDD1');
const unmask = (text: string) => text.replace(/\$\uFDD0([\w-]+)\uFDD1/g, '$${$1}');

/** Text that reads back as itself. */
export const escapeReferences = (text: string): string => text.replaceAll('${', () => '$${');

function faultOf(name: string | undefined, variables: Variables): Omit<VariableFault, 'offset'> | undefined {
  if (name === undefined || !VARIABLE_NAME.test(name)) {
    const message = `"\${" must be followed by a variable's name and "}". For the characters themselves, write "$\${".`;
    return { code: 'invalid_variable', message };
  }
  if (Object.hasOwn(variables, name)) return undefined;
  const near = nearest(name, Object.keys(variables));
  const hint = near === undefined ? '' : ` Did you mean ${quoted(near)}?`;
  return { code: 'missing_variable', message: `The variable ${name} is not given. Add --var ${name}=VALUE.${hint}` };
}

export interface Filled {
  faults: VariableFault[];
  /** The values that were nothing but a reference, without quotes. */
  bare: Set<Scalar>;
  /** The variables that the job's name was made with. */
  inName: Variables;
}

/** Fills in a masked document. It is parsed by now, so no value can add a key, an item or a comment. */
export function fillVariables(document: Document, variables: Variables): Filled {
  const faults: VariableFault[] = [];
  const bare = new Set<Scalar>();
  const inName: [string, string][] = [];
  const nameNode = document.get('name', true);
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== 'string') return;
      const text = unmask(node.value);
      node.value = text;
      if (role === 'key') return;
      if (node.type === 'PLAIN' && ONLY_A_REFERENCE.test(text)) bare.add(node);
      node.value = text.replace(REFERENCE, (found, name: string | undefined) => {
        if (found === '$${') return '${';
        const fault = faultOf(name, variables);
        if (fault) faults.push({ ...fault, offset: node.range?.[0] ?? 0 });
        if (fault || name === undefined) return found;
        const value = String(variables[name]);
        if (node === nameNode) inName.push([name, value]);
        return value;
      });
    },
  });
  return { faults, bare, inName: Object.fromEntries(inName) };
}

/** A variable stays text wherever the job takes that text. A key such as `retries` takes none, and reads it instead. */
export function readWhereTextIsRefused(document: Document, value: unknown, { bare }: Filled): void {
  for (const { path } of definitionSchema.safeParse(value).error?.issues ?? []) {
    const node = document.getIn(path, true);
    if (isScalar(node) && bare.has(node) && NUMBER_OR_BOOLEAN.test(String(node.value)))
      node.value = JSON.parse(String(node.value));
  }
}
