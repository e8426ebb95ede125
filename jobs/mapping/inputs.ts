import type { DayOrder } from '../cells/date-formats.ts';
import type { DecimalMark, Profile } from '../cells/profile.ts';
import type { Reading } from '../cells/reading.ts';
import type { ColumnType } from '../types/column-type.ts';

/** A column of one file, as inspection found it. */
export type FileColumn = {
  name: string;
} /** Parquet. `inferred` and `whole` come from the version that the file belongs to, and from its statistics. */ & (
  | {
      kind: 'typed';
      type: ColumnType;
      empty?: boolean | undefined;
      inferred?: boolean | undefined;
      whole?: number | undefined;
    }
  /** CSV. */
  | { kind: 'cells'; profile: Profile }
  /** Cells whose type is known: inline rows, and the parts of a published CSV dataset. */
  | {
      kind: 'known';
      type: ColumnType;
      reading: Reading;
      inferred?: boolean | undefined;
      firm?: boolean | undefined;
      whole?: number | undefined;
    }
  /** A `key=value` folder. */
  | { kind: 'folder'; text: string | null }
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
  columns: string[];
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
  | { kind: 'typed'; at: number; type: ColumnType }
  | { kind: 'cell'; at: number; reading: Reading }
  | { kind: 'folder'; text: string | null; reading: Reading };
