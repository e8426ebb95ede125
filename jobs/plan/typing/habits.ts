import { type DayOrder, dayOrderOf, KNOWN_FORMATS, statedFormats, statedOrder } from '../../cells/date-formats.ts';
import type { DecimalMark, Profile } from '../../cells/profile.ts';
import { type Ambiguity, type Reading, STANDARD_DIALECT } from '../../cells/reading.ts';
import { only, unique } from '../../collections.ts';
import type { CsvOptions } from '../../definition/source-schema.ts';
import type { Habits, InputFile, SourceInput, SourceMemory } from '../inputs.ts';

export const cellProfiles = ({ columns }: InputFile): Profile[] =>
  columns.filter((column) => column.kind === 'cells').map(({ profile }) => profile);

/** The columns of a file that hold numbers or dates, a stray word or two aside. */
export const typedProfiles = (file: InputFile): Profile[] =>
  cellProfiles(file).filter(({ typed, untyped }) => typed >= untyped);

// A column that contradicts itself has a stray value, and shows no habit.
function markShown({ signs }: Profile): DecimalMark[] {
  if (Boolean(signs.point) === Boolean(signs.comma)) return [];
  return [signs.point ? '.' : ','];
}

export function orderShown({ signs }: Profile): DayOrder[] {
  if (Boolean(signs.dmy) === Boolean(signs.mdy)) return [];
  return [signs.dmy ? 'dmy' : 'mdy'];
}

export const marksOf = (file: InputFile): DecimalMark[] => unique(typedProfiles(file).flatMap(markShown));

/** What stands between day and month, where both are numbers. */
export function dateSeparators(profiles: Profile[]): string[] {
  const formats = profiles.flatMap((profile) => profile.formats.filter(dayOrderOf));
  return unique(formats.flatMap((format) => /%-?[dm]([^%])/.exec(format)?.[1] ?? []));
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
    const { marks, dayOrders, dateSeparators: earlier = [] } = rememberedHabits(memory, delimiter);
    const profiles = files.filter((file) => file.delimiter === delimiter).flatMap(typedProfiles);
    const ordered = profiles.filter((profile) => orderShown(profile).length > 0);
    const separators = unique([...earlier, ...dateSeparators(ordered)]);
    return {
      delimiter,
      marks: unique([...marks, ...profiles.flatMap(markShown)]),
      dayOrders: unique([...dayOrders, ...profiles.flatMap(orderShown)]),
      ...(separators.length > 0 && { dateSeparators: separators }),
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

function marksOfSource({ csv, memory }: Spelling): (DecimalMark | undefined)[] {
  const habits = memory?.habits ?? [];
  if (!csv.decimal) return habits.map(markOf);
  return habits.some(({ delimiter }) => delimiter === STANDARD_DIALECT) ? [csv.decimal, '.'] : [csv.decimal];
}

/**
 * How to read text that these sources have published. Unless it is `verbatim`, some of it may once have been numbers,
 * which now have a decimal point whatever their files had.
 */
export function readingOfEarlierText(sources: readonly Spelling[], verbatim: boolean): Reading {
  const mark = only(sources.flatMap(marksOfSource));
  const stated = unique(sources.map(({ csv }) => statedFormats(csv.dateFormat).join('\n')).filter(Boolean));
  const formats = only(stated)?.split('\n') ?? [];
  const order = only(
    sources.flatMap(({ csv, memory }) => {
      if (csv.dateFormat) return statedOrder(statedFormats(csv.dateFormat));
      return memory?.habits?.map(({ dayOrders }) => only(dayOrders)) ?? [];
    }),
  );
  const known = KNOWN_FORMATS.filter((each) => !order || [order, undefined].includes(dayOrderOf(each)));
  const open: Ambiguity[] = order ? [] : ['date'];
  if (!mark) open.push('number');
  if (mark === ',' && !verbatim) open.push('point');
  return {
    mark: mark ?? '.',
    eitherMark: !mark || (mark === ',' && !verbatim),
    grouped: true,
    exponent: true,
    formats: unique([...formats, ...known]),
    nulls: unique(sources.flatMap(({ csv }) => csv.nulls ?? [])),
    open,
  };
}
