import { nameOf } from '../../../infra/store/location.ts';
import { readBytes, type Store } from '../../../infra/store/store.ts';
import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import { cellOptionsIn, STANDARD_DIALECT } from '../../../jobs/cells/reading.ts';
import type { CsvOptions } from '../../../jobs/definition/source-schema.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { compressionOf, USUAL_EXPANSION } from '../../sources/compression.ts';
import { foreignKindOf } from '../../sources/foreign-kinds.ts';
import type { ResolvedFile } from '../../sources/resolved-file.ts';
import { countedFrom, ENOUGH_VALUES } from '../cells/row-profiler.ts';
import { type Fault, Obstructed } from '../cells/rows.ts';
import { asUtf8, sourceOf } from '../cells/text.ts';
import { headOf, markedEncodingOf, TAIL_BYTES } from '../cells/text-files.ts';
import { EMPTY_FILE, HEAD_BYTES, type Inspection, type JsonFormat } from '../inspection.ts';
import { LEAST_FOR_A_THREAD, startThreads } from '../threads.ts';
import { withKeys } from './columns.ts';
import { canBeCut } from './cuts.ts';
import { badRowNotice, located, notJson, notRows } from './messages.ts';
import type { Framing } from './records.ts';
import { JsonRows } from './row-reader.ts';
import { LF } from './syntax.ts';

/** Such a file may be any document, such as a manifest beside the data. Spark gives the same ending to its lines. */
const DOCUMENT_NAME = /^(?!part-).*\.json(\.\w+)?$/i;
const NO_ROWS = diagnostic('no_rows', 'has no rows.');

/** What some rows show. */
interface Glimpse {
  profiles: Profile[];
  rows: number;
  fault: Fault | undefined;
}

export async function inspectJson(
  store: Store,
  file: ResolvedFile,
  given: Buffer | undefined,
  csv: CsvOptions,
): Promise<Inspection> {
  if (file.size >= 2 * LEAST_FOR_A_THREAD) await startThreads();
  const start = given ?? (await readBytes(store, file, { start: 0, end: Math.min(HEAD_BYTES, file.size) }));
  const options = cellOptionsIn(STANDARD_DIALECT, csv);
  for (let size = HEAD_BYTES; ; size *= 4) {
    const { bytes, whole } = await headOf(store, file, start, size);
    const { encoding = 'utf-8', bom } = markedEncodingOf(bytes);
    const stored = bytes.subarray(bom);
    const text = encoding === 'utf-8' ? stored : await asUtf8(stored, encoding, whole).catch(located(file.label));
    const opening = text.toString('latin1').trimStart();
    if (whole && opening === '') return EMPTY_FILE;
    const isDocument = DOCUMENT_NAME.test(nameOf(file.location));
    const framing = framingOf(opening, isDocument);
    const head = await glimpseOf(text, whole, framing, options).catch(located(file.label));
    if (head.rows === 0 && !head.fault && !whole && size <= LIMITS.recordBytes) continue;

    if (head.rows === 0 && /^[^[{]/.test(opening)) throw notJson(file.label, foreignKindOf(bytes));
    const isOneValue = (whole && head.rows === 1 && !head.fault) || head.fault?.line === 0;
    if (framing === 'lines' && (/^\{\s*[\r\n]/.test(opening) || (isDocument && isOneValue))) throw notRows(file.label);
    const format: JsonFormat = { kind: 'jsonl', compression: compressionOf(start), encoding, bom, framing, keys: [] };
    const tail = whole || !canBeCut(file, format) ? [] : await tailProfiles(store, file, options);
    const inspection: Inspection = {
      format,
      columns: [],
      bytes: format.compression ? file.size * USUAL_EXPANSION : file.size,
      evidence: whole ? 'whole' : 'sample',
      dialect: STANDARD_DIALECT,
      notices: whole && head.rows === 0 && !head.fault ? [NO_ROWS] : [],
      badRow: head.fault && badRowNotice({ ...head.fault, line: head.fault.line + 1 }),
    };
    return withKeys(inspection, [head.profiles, tail]);
  }
}

/** In a file that is named as lines, a first line such as `[1, 2]` is only a bad row. */
const framingOf = (opening: string, isDocument: boolean): Framing =>
  (isDocument ? /^\[/ : /^\[\s*(\{|\]\s*$)/).test(opening) ? 'array' : 'lines';

async function glimpseOf(text: Buffer, whole: boolean, framing: Framing, options: CellOptions): Promise<Glimpse> {
  const reader = new JsonRows(sourceOf([text].values()), framing, [], whole ? 'file' : 'anywhere');
  const profiler = reader.newProfiler(options);
  let rows = 0;
  let fault: Fault | undefined;
  while (await reader.next()) {
    profiler.observe(whole ? Infinity : ENOUGH_VALUES);
    rows += reader.count;
    fault ??= reader.faults[0];
  }
  return { profiles: profiler.profiles(), rows, fault };
}

async function tailProfiles(store: Store, file: ResolvedFile, options: CellOptions): Promise<Profile[]> {
  const from = Math.max(HEAD_BYTES, file.size - TAIL_BYTES);
  const window = await readBytes(store, file, { start: from, end: file.size });
  const start = window.indexOf(LF) + 1;
  if (start === 0) return [];
  try {
    return countedFrom(from + start, (await glimpseOf(window.subarray(start), true, 'lines', options)).profiles);
  } catch (error) {
    // The task that gets there reports it, with its line.
    if (error instanceof Obstructed) return [];
    throw error;
  }
}
