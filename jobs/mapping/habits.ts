import { unique } from '../collections.ts';
import { type DayOrder, dayOrderOf, KNOWN_FORMATS } from '../csv/date-formats.ts';
import type { DecimalMark } from '../csv/number-formats.ts';
import type { Profile } from '../csv/profile.ts';
import { OPEN_DATE, OPEN_NUMBER, OPEN_POINT, type Reading } from '../csv/reading.ts';
import type { CsvOptions } from '../definition/source-schema.ts';
import type { Habits, InputFile, SourceInput, SourceMemory } from './inputs.ts';

/** The one thing that all of these are, if there is one. */
export function only<T>(items: readonly T[]): T | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}

/** The columns of a file that hold numbers or dates, a stray word or two aside. */
const typedProfiles = ({ columns }: InputFile): Profile[] =>
  columns.flatMap((column) =>
    column.kind === 'cells' && column.profile.typed >= column.profile.untyped ? [column.profile] : [],
  );

// A column that contradicts itself has a stray value, and shows no habit.
function markShown({ signs }: Profile): DecimalMark[] {
  if (Boolean(signs.point) === Boolean(signs.comma)) return [];
  return [signs.point ? '.' : ','];
}

function orderShown({ signs }: Profile): DayOrder[] {
  if (Boolean(signs.dmy) === Boolean(signs.mdy)) return [];
  return [signs.dmy ? 'dmy' : 'mdy'];
}

/** What was remembered of the files with this delimiter. */
export function rememberedHabits(memory: SourceMemory | undefined, delimiter: string): Habits {
  const none = { delimiter, marks: [], dayOrders: memory?.dayOrder ? [memory.dayOrder] : [] };
  return memory?.habits?.find((habits) => habits.delimiter === delimiter) ?? none;
}

/** For each delimiter, all that a source's files have shown, now and in earlier runs. */
export function habitsOf({ files, memory }: SourceInput): Habits[] {
  const delimiters = unique([...(memory?.habits ?? []), ...files].flatMap(({ delimiter }) => delimiter ?? []));
  return delimiters.map((delimiter) => {
    const { marks, dayOrders } = rememberedHabits(memory, delimiter);
    const profiles = files.filter((file) => file.delimiter === delimiter).flatMap(typedProfiles);
    return {
      delimiter,
      marks: unique([...marks, ...profiles.flatMap(markShown)]),
      dayOrders: unique([...dayOrders, ...profiles.flatMap(orderShown)]),
    };
  });
}

export interface Spelling {
  csv: CsvOptions;
  memory?: SourceMemory | undefined;
}

function markOf({ marks, delimiter }: Habits): DecimalMark | undefined {
  return marks.length === 0 && delimiter !== ';' ? '.' : only(marks);
}

/**
 * How to read text that these sources have published. Unless it is `verbatim`, some of it may once have been numbers,
 * which now have a decimal point whatever their files had.
 */
export function readingOfEarlierText(sources: Spelling[], verbatim: boolean): Reading {
  const mark = only(sources.flatMap(({ csv, memory }) => csv.decimal ?? memory?.habits?.map(markOf) ?? []));
  const format = only(sources.flatMap(({ csv }) => csv.dateFormat ?? []));
  const order = only(
    sources.flatMap(({ csv, memory }) => {
      if (csv.dateFormat) return dayOrderOf(csv.dateFormat);
      return memory?.habits?.map(({ dayOrders }) => only(dayOrders)) ?? [];
    }),
  );
  const known = KNOWN_FORMATS.filter((each) => !order || [order, undefined].includes(dayOrderOf(each)));
  const open = order ? [] : [OPEN_DATE];
  if (!mark) open.push(OPEN_NUMBER);
  if (mark === ',' && !verbatim) open.push(OPEN_POINT);
  return {
    mark: mark ?? '.',
    eitherMark: !mark || (mark === ',' && !verbatim),
    grouped: true,
    exponent: true,
    formats: format ? unique([format, ...known]) : known,
    nulls: unique(sources.flatMap(({ csv }) => csv.nulls ?? [])),
    open,
  };
}
