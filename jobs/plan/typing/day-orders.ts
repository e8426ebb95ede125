import type { DayOrder } from '../../cells/date-formats.ts';
import type { DecimalMark } from '../../cells/profile.ts';
import { dayOrderIn } from '../../cells/reading.ts';
import { groupBy, only } from '../../collections.ts';
import type { InputFile, SourceInput } from '../inputs.ts';
import { dateSeparators, marksOf, orderShown, rememberedHabits, typedProfiles } from './habits.ts';

/** What tells the files of one country or program from those of another. */
interface Dialect {
  delimiter: string;
  marks: DecimalMark[];
  separators: string[];
}

function dialectOf(file: InputFile): Dialect {
  const open = typedProfiles(file).filter(({ signs }) => signs.eitherOrder);
  return { delimiter: file.delimiter ?? ',', marks: marksOf(file), separators: dateSeparators(open) };
}

/** A file that shows nothing of a habit contradicts no other. */
const agree = <T>(a: T[], b: T[]) => a.length === 0 || b.length === 0 || a.some((each) => b.includes(each));

function orderOfDialect(
  { files, memory }: SourceInput,
  { delimiter, marks, separators }: Dialect,
): DayOrder | undefined {
  const profiles = files
    .filter((file) => (file.delimiter ?? ',') === delimiter && agree(marks, marksOf(file)))
    .flatMap(typedProfiles)
    .filter((profile) => agree(separators, dateSeparators([profile])));
  const earlier = rememberedHabits(memory, delimiter);
  const isRemembered =
    earlier.dayOrders.length > 0 && agree(marks, earlier.marks) && agree(separators, earlier.dateSeparators ?? []);
  return isRemembered ? only([...earlier.dayOrders, ...profiles.flatMap(orderShown)]) : dayOrderIn(profiles);
}

/** For each file, the day order that the source's files of the same dialect show, now or in earlier runs. */
export function borrowedDayOrders(input: SourceInput): Map<InputFile, DayOrder | undefined> {
  const orders = new Map<InputFile, DayOrder | undefined>();
  for (const files of groupBy(input.files, (file) => JSON.stringify(dialectOf(file))).values()) {
    const order = orderOfDialect(input, dialectOf(files[0]));
    for (const file of files) orders.set(file, order);
  }
  return orders;
}
