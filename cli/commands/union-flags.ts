import { absolute } from '../../infra/store/location.ts';
import { unique } from '../../jobs/collections.ts';
import { InvalidJob } from '../../jobs/definition/invalid-job.ts';
import { checkDefinition, type Output, suitsFormat, toOutput } from '../../jobs/definition/job.ts';
import type { Definition, Format } from '../../jobs/definition/job-schema.ts';
import { literalOfNumber } from '../../jobs/definition/literal.ts';
import type { KeyPath, Problem } from '../../jobs/definition/schema-issues.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import type { OutputFlags, ReadingFlags, UnionFlags } from '../program/row-commands.ts';

/** The object without its unset keys, or nothing if all are. */
function given<T extends object>(object: T): Partial<T> | undefined {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as Partial<T>) : undefined;
}

function pairs(
  flag: string,
  items: string[] | undefined,
  read: (value: string) => unknown = String,
): Record<string, unknown> | undefined {
  const split = (item: string) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(item) ?? [];
    if (!name) throw new UnionyardError('usage', `${flag} takes name=value, not ${quoted(item)}.`);
    return [name, read(value)];
  };
  return items && Object.fromEntries(items.map(split));
}

/** What the output's name says. Without a name, the rows go to standard output as CSV. */
function kindOfOutput(output: string | undefined): { extension: string; isGzip: boolean } {
  if (output === undefined) return { extension: 'csv', isGzip: false };
  const [ending] = /\.((csv|tsv|jsonl|ndjson)(\.gz)?|parquet|xlsx)$/.exec(output.toLowerCase()) ?? [];
  if (!ending)
    throw new UnionyardError(
      'usage',
      `The output's name must end in .csv, .tsv or .jsonl, which .gz may follow, or in .parquet or .xlsx, and ${quoted(output)} does not.`,
    );
  const [, extension = '', packing] = ending.split('.');
  return { extension, isGzip: packing !== undefined };
}

const isJsonLines = (extension: string) => extension === 'jsonl' || extension === 'ndjson';

function checkCompression({ output, compression }: OutputFlags, format: Format, isGzip: boolean): void {
  if (!compression) return;
  if (!suitsFormat(compression, format))
    throw new UnionyardError(
      'usage',
      '--compression takes snappy or zstd for Parquet, and gzip for CSV and JSON Lines.',
    );
  if (compression !== 'gzip' || isGzip) return;
  if (output !== undefined)
    throw new UnionyardError('usage', `Readers know gzip by the file's name, so call it ${quoted(`${output}.gz`)}.`);
  if (process.stdout.isTTY) throw new UnionyardError('usage', 'A terminal cannot show gzip. Add -o FILE.csv.gz.');
}

export function targetOf(flags: OutputFlags): object {
  const { output, outDelimiter, outDecimal, outBom, outDateFormat, json } = flags;
  const { extension, isGzip } = kindOfOutput(output);
  const format = extension === 'parquet' ? 'parquet' : 'csv';
  if (json && output === undefined)
    throw new UnionyardError('usage', '--json needs -o FILE, because the rows would go to standard output too.');
  const csv = given({
    delimiter: outDelimiter ?? (extension === 'tsv' ? 'tab' : undefined),
    decimal: outDecimal,
    bom: outBom,
    dateFormat: outDateFormat,
  });
  if (format === 'parquet' && csv)
    throw new UnionyardError('usage', 'The --out-… flags are for CSV output, not for Parquet.');
  if (isJsonLines(extension) && csv)
    throw new UnionyardError('usage', 'The --out-… flags are for CSV output, not for JSON Lines.');
  if (extension === 'xlsx' && (csv || flags.compression))
    throw new UnionyardError('usage', '--compression and the --out-… flags are not for a workbook.');
  checkCompression(flags, format, isGzip);
  return given({ format, compression: isGzip ? 'gzip' : flags.compression, csv }) ?? {};
}

/** No target can be JSON Lines, so a definition stands for it with CSV, which takes the same compression. */
export function outputOf(definition: Definition, flags: OutputFlags): Output {
  const output = toOutput(definition.target ?? {});
  return isJsonLines(kindOfOutput(flags.output).extension) ? { ...output, format: 'jsonl' } : output;
}

export const formOf = ({ output }: OutputFlags): 'xlsx' | undefined =>
  kindOfOutput(output).extension === 'xlsx' ? 'xlsx' : undefined;

/** `007` is a name, since no number is written so. */
const sheetOf = (text: string | undefined) => (/^[1-9]\d{0,8}$/.test(text ?? '') ? Number(text) : text);

function headerOf(text: string | undefined): boolean | number | undefined {
  if (text === undefined) return undefined;
  return text === 'true' || text === 'false' ? text === 'true' : Number(text);
}

export function csvOf(flags: ReadingFlags): CsvOptions | undefined {
  return given({
    delimiter: flags.delimiter,
    encoding: flags.encoding,
    dateFormat: flags.dateFormat?.length === 1 ? flags.dateFormat[0] : flags.dateFormat,
    decimal: flags.decimal,
    header: headerOf(flags.header),
    nulls: flags.nulls,
    quotes: flags.quotes,
    escape: flags.escape,
    shortRows: flags.shortRows,
    comment: flags.comment,
    footer: flags.footer,
  });
}

export function runningOf(flags: ReadingFlags): object {
  const { errorsInto, badFiles, timezone, parallelism, cores } = flags;
  if (badFiles && !errorsInto)
    throw new UnionyardError('usage', '--bad-files needs --errors-into, the dataset in which such files are recorded.');
  return {
    target: targetOf(flags),
    ...given({ types: pairs('--types', flags.types), errorsInto, badFiles, timezone, parallelism, cores }),
  };
}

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

function checksOf({ minRows, maxRejected, notNull, unique, rule }: UnionFlags): object | undefined {
  const rules = pairs('--rule', rule);
  if (rule?.some((text) => !/^[\p{L}\p{N}_.-]+=/u.test(text)) || Object.keys(rules ?? {}).length < (rule?.length ?? 0))
    throw new UnionyardError('usage', "Give each --rule a name of its own, as in --rule 'positive=amount > 0'.");
  const isCount = /^\d+$/.test(maxRejected ?? '');
  return given({ minRows, maxRejected: isCount ? Number(maxRejected) : maxRejected, notNull, unique, rules });
}

export function definitionOf(inputs: string[], flags: UnionFlags): object {
  const {
    operation,
    match,
    keep,
    strict,
    sourceColumn,
    fileColumn,
    columns,
    exclude,
    where,
    optional,
    minFiles,
    from,
    before,
    last,
  } = flags;
  if (last === 'period')
    throw new UnionyardError('usage', '--last period needs a schedule, which only a job file has.');
  const shape = given({
    columns,
    exclude,
    sheet: sheetOf(flags.sheet),
    fromPath: flags.fromPath,
    rename: pairs('--rename', flags.rename),
    add: pairs('--add', flags.add),
    where,
    optional,
    minFiles,
    stableFor: flags.stableFor,
    time: given({ column: flags.timeColumn, from, before, last }),
    csv: csvOf(flags),
  });
  const { key, latestBy, ties, nullKeys } = flags;
  const orderBy = flags.orderBy?.join() === 'none' ? 'none' : flags.orderBy;
  const defaults = pairs('--defaults', flags.defaults, literalOfNumber);
  return {
    sources: inputs.map((input) => ({ path: absolute(input), ...shape })),
    ...runningOf(flags),
    ...given({ checks: checksOf(flags) }),
    ...given({ operation, match, keep, strict, sourceColumn, fileColumn, orderBy, defaults }),
    ...given({ key, latestBy, ties, nullKeys }),
  };
}
