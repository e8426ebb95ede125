import { sum } from '../../jobs/collections.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import type { FileNotice } from '../../jobs/file-findings.ts';
import type { FileColumn } from '../../jobs/plan/inputs.ts';
import type { Compression } from '../sources/compression.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { TableShape } from './cells/header/odd-rows.ts';
import type { Layout } from './csv/layout.ts';
import type { Decoded } from './parquet/decode-sql.ts';
import type { RangeIndex } from './parquet/meaning.ts';

/** How the bytes of a file become text. */
export interface Coding {
  compression?: Compression | undefined;
  encoding: string;
  /** The length of its byte order mark. */
  bom: number;
}

export interface CsvFormat extends Coding {
  kind: 'csv';
  layout: Layout;
  /** Unionyard wrote it, so every line is a row. */
  own: boolean;
  /** The text of rows that stand in the job itself. */
  inline?: string | undefined;
}

export interface JsonFormat extends Coding {
  kind: 'jsonl';
  /** An object on each line, or one array of them. */
  framing: 'lines' | 'array';
  /** For each column, its key as the file has it. */
  keys: string[];
}

export interface ParquetFormat {
  kind: 'parquet';
  /** The unit in which its INT96 times are read. */
  int96?: 'us' | 'ns' | undefined;
  /** By their place in the file. */
  decoded?: Record<number, Decoded> | undefined;
  /** Its last column, which only the metadata holds. */
  index?: RangeIndex | undefined;
}

/** The table on one sheet of a workbook. */
export interface XlsxFormat extends TableShape {
  kind: 'xlsx';
  sheet: string;
  /** Its first column, from 0, and the first row below its header, from 1. */
  left: number;
  firstLine: number;
  footer?: number | undefined;
}

/** What a format needs to know to read one file. Only that format looks inside. */
export type FileFormat = CsvFormat | JsonFormat | ParquetFormat | XlsxFormat;

export interface GroupFacts {
  rows: number;
  bytes: number;
  /** About what its rows take in memory. */
  weight: number;
  /** For columns of dates and times, by their place in the file: bounds in milliseconds. */
  times: Record<number, [number, number]>;
}

/** What a look at a file's head or footer found. It is plain data, which a later run may use again. */
export interface Inspection {
  /** An empty file has none. */
  format?: FileFormat | undefined;
  columns: FileColumn[];
  /** About how many bytes there are to read, once it is decompressed. */
  bytes: number;
  /** Of a file that states how many rows it has. */
  groups?: GroupFacts[] | undefined;
  /** What its types rest on: every row; a sample, which a later value may prove wrong; or nothing until it is surveyed. */
  evidence: 'whole' | 'sample' | 'none';
  /** What sets its way of writing numbers and dates apart from that of other files. */
  dialect?: string | undefined;
  /** Of a workbook that stands for several sheets, each of which is an input of its own. */
  sheets?: string[] | undefined;
  /** Sentences that follow the file's name. */
  notices: FileNotice[];
  /** The first row seen that cannot be read. */
  badRow?: FileNotice | undefined;
}

export interface InspectedFile extends ResolvedFile, Inspection {
  csv: CsvOptions;
}

export const EMPTY_FILE: Inspection = {
  columns: [],
  bytes: 0,
  evidence: 'whole',
  notices: [diagnostic('empty_file', 'is empty.')],
};

/** How much of a file is read first. */
export const HEAD_BYTES = 128 * 1024;

/** How many rows these files have, if each of them says so. */
export function statedRows(files: Inspection[]): number | undefined {
  if (files.some((file) => file.format && !file.groups)) return undefined;
  return sum(
    files.flatMap((file) => file.groups ?? []),
    (group) => group.rows,
  );
}

const TINY_GROUP_ROWS = 1024;
const MOST_TINY_GROUPS = 256;

/** Whether these stretches of files have so many tiny row groups that those cost more than their rows. */
export function hasManyTinyGroups(
  pieces: { groups?: { from: number; before: number; rows: number } | undefined }[],
): boolean {
  const tiny = sum(pieces, ({ groups }) => {
    const amount = groups ? groups.before - groups.from : 0;
    return groups && groups.rows < amount * TINY_GROUP_ROWS ? amount : 0;
  });
  return tiny > MOST_TINY_GROUPS;
}
