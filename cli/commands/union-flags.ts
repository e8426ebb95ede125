import { absolute } from '../../infra/store/location.ts';
import { literalOfNumber } from '../../jobs/definition/literal.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import type { ReadingFlags, UnionFlags } from '../program/row-commands.ts';
import { setKeysOf, targetOf } from './output-flags.ts';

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

/** `007` is a name, since no number is written so. */
const sheetOf = (text: string | undefined) => (/^[1-9]\d{0,8}$/.test(text ?? '') ? Number(text) : text);

function headerOf(text: string | undefined): boolean | number | undefined {
  if (text === undefined) return undefined;
  return text === 'true' || text === 'false' ? text === 'true' : Number(text);
}

export function csvOf(flags: ReadingFlags): CsvOptions | undefined {
  return setKeysOf({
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

/** The keys that `union`, `query` and `datasets export` all have flags for. */
export function commonKeysOf(flags: ReadingFlags): object {
  const { errorsInto, badFiles, timezone, parallelism, cores } = flags;
  if (badFiles && !errorsInto)
    throw new UnionyardError('usage', '--bad-files needs --errors-into, the dataset in which such files are recorded.');
  return {
    target: targetOf(flags),
    ...setKeysOf({ types: pairs('--types', flags.types), errorsInto, badFiles, timezone, parallelism, cores }),
  };
}

function checksOf({ minRows, maxRejected, notNull, unique, rule }: UnionFlags): object | undefined {
  const rules = pairs('--rule', rule);
  if (rule?.some((text) => !/^[\p{L}\p{N}_.-]+=/u.test(text)) || Object.keys(rules ?? {}).length < (rule?.length ?? 0))
    throw new UnionyardError('usage', "Give each --rule a name of its own, as in --rule 'positive=amount > 0'.");
  const isCount = /^\d+$/.test(maxRejected ?? '');
  return setKeysOf({ minRows, maxRejected: isCount ? Number(maxRejected) : maxRejected, notNull, unique, rules });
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
  const shape = setKeysOf({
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
    time: setKeysOf({ column: flags.timeColumn, from, before, last }),
    csv: csvOf(flags),
  });
  const { key, latestBy, ties, nullKeys } = flags;
  const orderBy = flags.orderBy?.join() === 'none' ? 'none' : flags.orderBy;
  const defaults = pairs('--defaults', flags.defaults, literalOfNumber);
  return {
    sources: inputs.map((input) => ({ path: absolute(input), ...shape })),
    ...commonKeysOf(flags),
    ...setKeysOf({ checks: checksOf(flags) }),
    ...setKeysOf({ operation, match, keep, strict, sourceColumn, fileColumn, orderBy, defaults }),
    ...setKeysOf({ key, latestBy, ties, nullKeys }),
  };
}
