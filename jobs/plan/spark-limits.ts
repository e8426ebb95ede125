import { groupBy, unique } from '../collections.ts';
import type { Union } from '../definition/job.ts';
import { type Diagnostic, diagnostic, type Fix, say, typed } from '../diagnostics.ts';
import type { Column, ColumnType } from '../types/column-type.ts';
import { quoted } from '../wording.ts';

interface Refusal {
  what: string;
  engines: string;
}

const BOTH = 'Spark 3.5 and 4.1 refuse';
const LATER = 'Spark 4.1 refuses';

/** What Spark refuses in a type, at any depth. */
function refusalOf(type: ColumnType): Refusal | undefined {
  switch (type.kind) {
    case 'timestamp':
      return type.unit === 'ns' ? { what: 'nanosecond times', engines: BOTH } : undefined;
    case 'time':
      return { what: 'times of day (TIME)', engines: type.unit === 'ns' ? BOTH : LATER };
    case 'uuid':
      return { what: 'UUIDs', engines: LATER };
    case 'interval':
      return { what: 'intervals (INTERVAL)', engines: LATER };
    case 'list':
      return refusalOf(type.item);
    case 'map':
      return refusalOf(type.key) ?? refusalOf(type.value);
    case 'struct':
      return type.fields.map((field) => refusalOf(field.type)).find(Boolean);
    default:
      return undefined;
  }
}

/** `types` and `rename` come before a diff, which gives each column two names. */
const nameInJob = (name: string, { operation, key }: Union): string =>
  operation === 'diff' && !key?.includes(name) ? name.replace(/_(before|after)$/, '') : name;

/** The job's `rename` does not reach these. */
const isNamedByJob = (name: string, { add = {}, rename = {}, fileColumn, sourceColumn }: Union): boolean =>
  [...Object.keys(add), ...Object.values(rename), fileColumn, sourceColumn].includes(name);

function typeNotice({ name, type }: Column, union: Union): Diagnostic[] {
  const refusal = refusalOf(type);
  if (!refusal) return [];
  const own = nameInJob(name, union);
  // Text holds every value, so it is the fix. A coarser time makes a bad row of any that it would round.
  const coarser =
    type.kind === 'timestamp'
      ? say` If no value is finer than a microsecond, ${typed(own, type.zoned ? 'timestamptz' : 'timestamp')} does too.`
      : '';
  const words = say`${quoted(name)} holds ${refusal.what}, and ${refusal.engines} a whole file that has them. Adding ${typed(own, 'text')} settles that.${coarser}`;
  return [diagnostic('spark_refuses_type', words, { column: name })];
}

function nameNotices(columns: readonly Column[], union: Union): Diagnostic[] {
  const names = unique(columns.map(({ name }) => nameInJob(name, union)));
  const groups = groupBy(names, (name) => name.toLowerCase());
  const taken = new Set(groups.keys());
  const freeName = (name: string) => {
    let number = 2;
    while (taken.has(`${name}_${number}`.toLowerCase())) number++;
    taken.add(`${name}_${number}`.toLowerCase());
    return `${name}_${number}`;
  };
  return [...groups.values()].flatMap(([first, ...twins]) =>
    twins.map((name) => {
      const fix: Fix = { kind: 'rename', from: name, to: freeName(name) };
      const advice = isNamedByJob(name, union)
        ? 'Give it another name where the job names it.'
        : say`Adding ${fix} settles that.`;
      const words = say`${quoted(name)} differs from ${quoted(first)} only in letter case, and ${LATER} a whole file that has both. ${advice}`;
      return diagnostic('spark_refuses_name', words, { column: name });
    }),
  );
}

/** A notice for each column for whose sake Spark would refuse a Parquet file. */
export const sparkNotices = (columns: readonly Column[], union: Union): Diagnostic[] => [
  ...columns.flatMap((column) => typeNotice(column, union)),
  ...nameNotices(columns, union),
];
