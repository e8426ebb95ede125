import { InvalidArgumentError, Option } from '@commander-js/extra-typings';

export const integerFrom =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most) return value;
    const upTo = most < Number.MAX_SAFE_INTEGER ? ` and at most ${most}` : '';
    throw new InvalidArgumentError(`It must be a whole number of at least ${least}${upTo}.`);
  };
export const positiveInteger = integerFrom(1);
/** A list may be given with commas, by repeating the flag, or both. A comma inside brackets divides nothing. */
export const list = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(/,(?![^(]*\))/).map((item) => item.trim()),
];
export const repeated = (text: string, earlier: string[] = []) => [...earlier, text];

export const choice = <Usage extends string, const Choices extends readonly string[]>(
  usage: Usage,
  about: string,
  choices: Choices,
) => new Option(usage, about).choices(choices);
export const json = () => new Option('--json', 'print one JSON value');
export const wait = () => new Option('--wait', 'wait for the run to end');
export const allowMissing = () =>
  new Option('--allow-missing', 'replace appended rows although their input files are gone');
export const force = () =>
  new Option(
    '--force',
    "let an older time replace a newer one, a job discard another's rows, or a merge change its key",
  );
export const limit = () => new Option('--limit <count>', 'how many').argParser(positiveInteger).default(20);

function variable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must be NAME=VALUE.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}
export const variables = () =>
  new Option('--var <name=value>', 'the value of a variable in the job file; repeat it for each').argParser(variable);
export interface VarFlag {
  var?: Record<string, string>;
}
