import type { DayOrder } from '../cells/date-formats.ts';
import type { DecimalMark, Profile } from '../cells/profile.ts';
import type { Reading } from '../cells/reading.ts';
import type { Output, Union } from '../definition/job.ts';
import type { Moment } from '../time/time-range.ts';
import type { Column, ColumnType } from '../types/column-type.ts';

/** A column of Parquet. `inferred` and `whole` come from the version that the file belongs to, and from its statistics. */
interface TypedFileColumn {
  kind: 'typed';
  type: ColumnType;
  /** Its place in the file, if that is not its place in this list. */
  at?: number | undefined;
  empty?: boolean | undefined;
  inferred?: boolean | undefined;
  whole?: number | undefined;
}

/** A column of one file, as inspection found it. */
export type FileColumn = { name: string } & (
  | TypedFileColumn
  /** CSV. */
  | { kind: 'cells'; profile: Profile }
  /** Cells whose type is known: inline rows, and the parts of a published CSV dataset. */
  | {
      kind: 'known';
      type: ColumnType;
      reading: Reading;
      at?: number | undefined;
      inferred?: boolean | undefined;
      isLiteral?: boolean | undefined;
      whole?: number | undefined;
    }
  /** A `key=value` folder. */
  | { kind: 'folder'; text: string | null }
  /** A column of the file's table, which is null in all its rows. */
  | { kind: 'absent'; type: ColumnType }
  /** A value of `fromPath`, or of the partition folder of a table or a published dataset. */
  | {
      kind: 'path';
      text: string | null;
      type: ColumnType;
      reading: Reading;
      inferred?: boolean | undefined;
      whole?: number | undefined;
    }
  | { kind: 'unreadable'; why: string }
);

export interface InputFile {
  label: string;
  columns: FileColumn[];
  delimiter?: string | undefined;
}

/** How a source's files with one delimiter have been seen to write numbers and dates. */
export interface Habits {
  delimiter: string;
  marks: DecimalMark[];
  dayOrders: DayOrder[];
  /** What stood between day and month in the dates that showed those orders. */
  dateSeparators?: string[] | undefined;
}

/** What a version remembers about a source, for when its earlier files are gone. */
export interface SourceMemory {
  /** As the files have them. */
  columns: string[];
  /** Which of those came together, if not all did: for each header, a 0 or a 1 for each column. */
  headers?: string[] | undefined;
  /** The columns that have another name in the result, or, with null, none. */
  renamed?: [written: string, name: string | null][] | undefined;
  habits?: Habits[] | undefined;
  /** All that 0.1.0 stored. It becomes a habit of the next files that are read. */
  dayOrder?: DayOrder | undefined;
}

export interface SourceInput {
  files: InputFile[];
  memory?: SourceMemory | undefined;
}

/** Where one file keeps one of its source's columns. */
export type Slot =
  /** `dateFormats` are the source's own, for text that is read as dates or times. */
  | { kind: 'typed'; at: number; type: ColumnType; dateFormats?: string[] }
  | { kind: 'cell'; at: number; reading: Reading }
  | { kind: 'folder'; text: string | null; reading: Reading };

export interface ResultColumn extends Column {
  /** Its type rests on CSV cells alone, so that an append may widen it. */
  inferred: boolean;
  /** It has been text from its first row on, so its values are spelt as in their files. */
  verbatim?: boolean | undefined;
}

/** The current version of the dataset that the result goes to, in any mode. */
export interface Target {
  name: string;
  columns: ResultColumn[];
  /** It holds rows of several jobs, whose files may be spelt in other ways. */
  shared: boolean;
  /** The columns that other jobs fill. */
  namesOfOthers?: string[] | undefined;
}

export interface MappingRequest {
  union: Union;
  output: Output;
  moment: Moment;
  /** One for each source that has rows of its own, in order. */
  inputs: SourceInput[];
  /** The target's current rows, when the result is appended to them. They count as one more source, the last. */
  earlier?: { name: string; input: SourceInput } | undefined;
  target?: Target | undefined;
  /** Rows stay in file order even if every source has `_time`. */
  keepOrder?: boolean | undefined;
  /** The result is merged into its target by the union's key. */
  merges?: boolean | undefined;
}

/** The name that each of a source's columns has in the result: null if it is left out. */
export function resultNames({ columns, renamed = [] }: SourceMemory): Map<string, string | null> {
  return new Map([...columns.map((name) => [name, name] as const), ...renamed]);
}
