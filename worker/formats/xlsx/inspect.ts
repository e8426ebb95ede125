import pLimit from 'p-limit';
import type { Store } from '../../../infra/store/store.ts';
import { cellOptionsIn, STANDARD_DIALECT } from '../../../jobs/cells/reading.ts';
import type { CsvOptions } from '../../../jobs/definition/source-schema.ts';
import { must } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import type { SheetView } from '../../../jobs/records/reports.ts';
import type { ResolvedFile } from '../../sources/resolved-file.ts';
import { rangedFile } from '../../sources/zip.ts';
import { ByteBuffer } from '../cells/byte-buffer.ts';
import { headNotices, NO_ROWS } from '../cells/header/notices.ts';
import { RowProfiler } from '../cells/row-profiler.ts';
import { EMPTY_FILE, type Inspection } from '../inspection.ts';
import { readHead } from './layout.ts';
import { damaged, hiddenSheets, noSuchSheet, severalSheets, tooLarge } from './messages.ts';
import { refuseOtherKinds } from './other-kinds.ts';
import { RowBlock } from './row-block.ts';
import { RowPicker } from './row-picker.ts';
import { SheetReader, type SheetRow } from './sheet-reader.ts';
import { openWorkbook, type Sheet, type Workbook } from './workbook.ts';

const SAMPLE_ROWS = 1000;
/** A row's cells take room even where they are empty. */
const SAMPLE_SIZE = 4 * 2 ** 20;
/** An open workbook holds some of its shared strings, and the places of all. */
const fewAtOnce = pLimit(2);

function withWorkbook<T>(
  store: Store,
  file: ResolvedFile,
  scratch: string,
  use: (book: Workbook) => Promise<T>,
): Promise<T> {
  return fewAtOnce(async () => {
    if (file.size > LIMITS.workbookBytes) throw tooLarge(file.label, 'a size', file.size, LIMITS.workbookBytes);
    await refuseOtherKinds(store, file);
    const book = await openWorkbook(rangedFile(store, file), scratch);
    return use(book).finally(() => book.strings.close());
  }).catch(damaged(file.label));
}

export function inspectWorkbook(
  store: Store,
  file: ResolvedFile,
  options: CsvOptions,
  scratch: string,
): Promise<Inspection> {
  return withWorkbook(store, file, scratch, (book) => inspectSheets(book, file.sheet, options));
}

export async function sheetsOf(store: Store, file: ResolvedFile, scratch: string): Promise<SheetView[]> {
  const filled = await withWorkbook(store, file, scratch, sheetsWithData);
  return filled.map(({ name, isVisible }) => ({ name, hidden: !isVisible }));
}

async function inspectSheets(book: Workbook, wanted: ResolvedFile['sheet'], options: CsvOptions): Promise<Inspection> {
  if (wanted !== undefined && wanted !== '*') return inspectSheet(book, sheetCalled(book, wanted), options);

  const filled = await sheetsWithData(book);
  const visible = filled.filter(({ isVisible }) => isVisible);
  const hidden = hiddenSheets(filled.filter(({ isVisible }) => !isVisible));
  const [sheet] = visible;
  if (!sheet) return hidden.length > 0 ? { ...EMPTY_FILE, notices: hidden } : EMPTY_FILE;
  if (wanted === '*') return { ...EMPTY_FILE, sheets: visible.map(({ name }) => name), notices: hidden };
  if (visible.length > 1) throw severalSheets(book.label, visible);
  const inspection = await inspectSheet(book, sheet, options);
  return { ...inspection, notices: [...inspection.notices, ...hidden] };
}

/** A number counts the tabs that a person sees. If there are not so many, it is a name, such as 2026. */
function sheetCalled({ label, sheets }: Workbook, wanted: string | number): Sheet {
  const visible = sheets.filter(({ isVisible }) => isVisible);
  const name = String(wanted);
  const sheet =
    (typeof wanted === 'number' ? visible[wanted - 1] : undefined) ??
    sheets.find((each) => each.name === name) ??
    sheets.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!sheet) throw noSuchSheet(label, wanted, visible);
  return sheet;
}

async function sheetsWithData(book: Workbook): Promise<Sheet[]> {
  const filled: Sheet[] = [];
  for (const sheet of book.sheets) if ((await firstRows(book, sheet, 1)).rows.length > 0) filled.push(sheet);
  return filled;
}

async function firstRows(book: Workbook, sheet: Sheet, most: number): Promise<{ rows: SheetRow[]; whole: boolean }> {
  const reader = new SheetReader(book, sheet);
  const rows: SheetRow[] = [];
  try {
    for (let size = 0; rows.length < most && size < SAMPLE_SIZE; ) {
      const row = await reader.next();
      if (!row) return { rows, whole: true };
      rows.push(row);
      size += row.characters + row.cells.length;
    }
    return { rows, whole: false };
  } finally {
    await reader.close();
  }
}

async function inspectSheet(book: Workbook, sheet: Sheet, options: CsvOptions): Promise<Inspection> {
  const above = typeof options.header === 'number' ? options.header : 0;
  const { rows, whole } = await firstRows(book, sheet, above + SAMPLE_ROWS);
  if (rows.length === 0) return EMPTY_FILE;
  const head = readHead(rows, book.label, sheet.name, options);
  const { format } = head;

  const picker = new RowPicker(book.label, format);
  const picked: SheetRow[] = [];
  for (const row of rows) picker.pick(row, picked);
  const sample = new RowBlock(format, new ByteBuffer(0), async () => picked);
  await sample.next();
  const profiler = new RowProfiler(format.width, cellOptionsIn(STANDARD_DIALECT, options));
  profiler.observe(sample);
  const profiles = profiler.profiles();
  return {
    format,
    columns: head.names.map((name, at) => ({ kind: 'cells', name, profile: must(profiles[at]) })),
    bytes: sheet.part.size,
    evidence: whole ? 'whole' : 'sample',
    dialect: STANDARD_DIALECT,
    notices: [...headNotices(head), ...(whole && picked.length === 0 ? [NO_ROWS] : [])],
  };
}
