import { absolute } from '../../infra/store/location.ts';
import { unique } from '../../jobs/collections.ts';
import { InvalidJob } from '../../jobs/definition/invalid-job.ts';
import { checkDefinition } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { literalOfNumber } from '../../jobs/definition/literal.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import type { JsonFlag } from '../terminal/output.ts';

export interface OutputFlags extends JsonFlag {
  output?: string;
  overwrite?: boolean;
  outDelimiter?: string;
  outDecimal?: string;
  outBom?: boolean;
  outDateFormat?: string;
}

export interface ReadingFlags
  extends OutputFlags,
    Partial<
      Record<'delimiter' | 'encoding' | 'dateFormat' | 'decimal' | 'header' | 'errorsInto' | 'timezone', string>
    > {
  nulls?: string[];
  quotes?: boolean;
  types?: string[];
  parallelism?: number;
  cores?: number;
}

export interface UnionFlags
  extends ReadingFlags,
    Partial<
      Record<
        | 'operation'
        | 'match'
        | 'keep'
        | 'sourceColumn'
        | 'fileColumn'
        | 'where'
        | 'timeColumn'
        | 'from'
        | 'before'
        | 'last'
        | 'stableFor',
        string
      >
    >,
    Partial<Record<'defaults' | 'orderBy' | 'columns' | 'exclude' | 'rename', string[]>> {
  strict?: boolean;
  optional?: boolean;
  minFiles?: number;
}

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

export function targetOf({ output, outDelimiter, outDecimal, outBom, outDateFormat, json }: OutputFlags): object {
  const [, extension = 'csv'] = output === undefined ? [] : (/\.(csv|tsv|parquet)$/i.exec(output) ?? [undefined, '']);
  if (!extension)
    throw new UnionyardError(
      'usage',
      `The output's name must end in .csv, .tsv or .parquet, and ${quoted(output ?? '')} does not.`,
    );
  if (json && output === undefined)
    throw new UnionyardError('usage', '--json needs -o FILE, because the rows would go to standard output too.');
  const csv = given({
    delimiter: outDelimiter ?? (/tsv/i.test(extension) ? 'tab' : undefined),
    decimal: outDecimal,
    bom: outBom,
    dateFormat: outDateFormat,
  });
  if (/parquet/i.test(extension) && csv)
    throw new UnionyardError('usage', 'The --out-… flags are for CSV output, not for Parquet.');
  return given({ format: /parquet/i.test(extension) ? 'parquet' : 'csv', csv }) ?? {};
}

export function csvOf({
  delimiter,
  encoding,
  dateFormat,
  decimal,
  header,
  nulls,
  quotes,
}: ReadingFlags): object | undefined {
  const line = header === undefined ? undefined : /^(true|false)$/.test(header) ? header === 'true' : Number(header);
  return given({
    delimiter,
    encoding,
    dateFormat,
    decimal,
    header: line,
    nulls,
    quotes: quotes === false ? false : undefined,
  });
}

export function runningOf(flags: ReadingFlags): object {
  const { errorsInto, timezone, parallelism, cores } = flags;
  return {
    target: targetOf(flags),
    ...given({ types: pairs('--types', flags.types), errorsInto, timezone, parallelism, cores }),
  };
}

const flagOf = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
const ADVISED =
  /"(?:csv: \{)?(decimal|dateFormat|delimiter|header|types|errorsInto|keep|match|defaults|rename|where|exclude|optional)[:"]/g;

/** Messages advise in the keys of a job file. This adds the flags that stand for them. */
export function withFlagNames(message: string): string {
  const flags = unique([...message.matchAll(ADVISED)].map(([, key = '']) => flagOf(key)));
  return flags.length > 0 ? `${message} (As flags: ${flags.join(', ')}.)` : message;
}

/** What is wrong with a definition made from flags is a wrong call, and is said in the flags' names. */
export function fromFlags(value: object, check: (definition: Definition) => unknown = () => {}): Definition {
  try {
    const definition = checkDefinition(value);
    check(definition);
    return definition;
  } catch (error) {
    if (!(error instanceof InvalidJob)) throw error;
    const inFlags = (message: string) =>
      message.replace(/^(?:sources\[\d+\]\.)?(target\.csv\.|csv\.|time\.)?(\w+)/, (_, within, key: string) =>
        key === 'time' ? 'The time filter' : flagOf(within === 'target.csv.' ? `out-${key}` : key),
      );
    throw new UnionyardError('usage', [...new Set(error.problems.map(({ message }) => inFlags(message)))].join('\n'));
  }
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
    rename: pairs('--rename', flags.rename),
    where,
    optional,
    minFiles,
    stableFor: flags.stableFor,
    time: given({ column: flags.timeColumn, from, before, last }),
    csv: csvOf(flags),
  });
  const orderBy = flags.orderBy?.join() === 'none' ? 'none' : flags.orderBy;
  const defaults = pairs('--defaults', flags.defaults, literalOfNumber);
  return {
    sources: inputs.map((input) => ({ path: absolute(input), ...shape })),
    ...runningOf(flags),
    ...given({ operation, match, keep, strict, sourceColumn, fileColumn, orderBy, defaults }),
  };
}
