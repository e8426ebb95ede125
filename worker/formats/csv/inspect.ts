import { readBytes, type Store } from '../../../infra/store/store.ts';
import { addProfiles, type Example, emptyProfile, type Profile } from '../../../jobs/cells/profile.ts';
import { delimiterOf } from '../../../jobs/definition/job.ts';
import type { CsvOptions } from '../../../jobs/definition/source-schema.ts';
import { diagnostic, mention, say } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { FileFault } from '../../../jobs/file-findings.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { compressionOf, USUAL_EXPANSION } from '../../sources/compression.ts';
import { foreignKindOf } from '../../sources/foreign-kinds.ts';
import type { ResolvedFile } from '../../sources/resolved-file.ts';
import { headNotices, NO_ROWS, totalsNotice } from '../cells/header/notices.ts';
import { isFilled } from '../cells/header/records.ts';
import { countedFrom, ENOUGH_VALUES, RowProfiler } from '../cells/row-profiler.ts';
import { type Fault, Obstructed } from '../cells/rows.ts';
import { asUtf8, sourceOf } from '../cells/text.ts';
import { headOf, markedEncodingOf, TAIL_BYTES } from '../cells/text-files.ts';
import { type CsvFormat, EMPTY_FILE, HEAD_BYTES, type Inspection } from '../inspection.ts';
import { LEAST_FOR_A_THREAD, startThreads } from '../threads.ts';
import { type CsvFile, canBeCut } from './cuts.ts';
import { type Head, type Layout, readHead } from './layout.ts';
import { LF, QUOTE } from './marks.ts';
import { badRowNotice, located, obstacleError } from './messages.ts';
import { RowReader } from './row-reader.ts';

/** The first text of a file, as UTF-8. */
async function textOf(bytes: Buffer, whole: boolean, label: string, stated: string | undefined) {
  const kind = foreignKindOf(bytes);
  if (kind)
    throw new FileFault(label, 'not_csv', `is not CSV but ${kind}. Unpack it, or export it as CSV.`, { value: kind });
  const { encoding = new TextDecoder(stated).encoding, bom } = markedEncodingOf(bytes);
  const text = await asUtf8(bytes.subarray(bom), encoding, whole).catch(located(label, encoding));
  const opening = text.toString('utf8', 0, 300);
  // Column names hold no NUL, but UTF-16 that is read as UTF-8 is full of them.
  if (/^[^\r\n]*\0/.test(opening)) throw obstacleError(label, 'encoding', 1, encoding);
  if (/^\s*(<(\?xml|!doctype|html|table)|[[{]\s*[{"][^\n]*":)/i.test(opening)) {
    const markup = opening.trimStart().startsWith('<') ? 'HTML or XML' : 'JSON';
    const advice = markup === 'JSON' ? 'If it holds rows, end its name in .jsonl or .json.' : 'Export it as CSV.';
    throw new FileFault(label, 'not_csv', `is not CSV but ${markup}. ${advice}`, { value: markup });
  }
  return { text, encoding, bom };
}

export async function inspectCsv(
  store: Store,
  file: ResolvedFile,
  start: Buffer,
  options: CsvOptions,
): Promise<Inspection> {
  if (file.size >= 2 * LEAST_FOR_A_THREAD) await startThreads();
  const compression = compressionOf(start);
  const layoutOptions = { ...options, delimiter: options.delimiter && delimiterOf(options.delimiter) };
  for (let size = HEAD_BYTES; ; size *= 4) {
    const { bytes, whole } = await headOf(store, file, start, size);
    const { text, ...coding } = await textOf(bytes, whole, file.label, options.encoding);
    const head = readHead(text, whole, file.label, layoutOptions);
    if (head && (whole || head.hasRows || size > LIMITS.recordBytes)) {
      const format: CsvFormat = { kind: 'csv', compression, ...coding, layout: head.layout, own: false };
      const sample = await sampleOf(text.subarray(head.layout.firstByte), whole, format.layout, options).catch(
        located(file.label, coding.encoding),
      );
      const tail = whole ? undefined : await tailSample(store, { ...file, format }, options);
      return inspectionOf(file, format, head, whole, sample, tail);
    }
    if (whole && typeof options.header === 'number' && text.toString().trim())
      throw new FileFault(
        file.label,
        'no_header_line',
        say`has no line ${options.header}, where ${mention('csv.header')} puts its header.`,
      );
    if (whole) return EMPTY_FILE;
    if (size > LIMITS.recordBytes) {
      const question = 'Is it CSV, and are its quotes closed?';
      throw new UnionyardError(
        'limit',
        diagnostic(
          'no_line_end',
          `${file.label} has no line end in its first 16 MiB, which is the limit for a row. ${question}`,
          { file: file.label },
        ),
      );
    }
  }
}

/** What some rows show. */
interface RowSample {
  profiles: Profile[];
  rows: number;
  fault: Fault | undefined;
  /** The first value of the last row. */
  last: Example | undefined;
}

async function sampleOf(text: Buffer, whole: boolean, layout: Layout, options: CsvOptions): Promise<RowSample> {
  const extent = {
    ends: whole ? 'file' : 'anywhere',
    own: false,
    lines: layout.firstLine - 1,
    blockBytes: text.length + 1,
  } as const;
  const reader = new RowReader(sourceOf([text].values()), layout, extent);
  await reader.next();
  const profiler = new RowProfiler(layout.width, options);
  profiler.observe(reader, whole ? Infinity : ENOUGH_VALUES);
  const last = reader.count - 1;
  const value = last < 0 ? undefined : layout.names.map((_, at) => reader.cellOf(last, at)).find(isFilled);
  return {
    profiles: profiler.profiles(),
    rows: reader.count,
    fault: reader.faults[0],
    last: value === undefined ? undefined : { value, line: reader.lineOf(last) + 1 },
  };
}

/** The last rows, unless there is any sign that they were entered within a quoted cell. */
async function tailSample(store: Store, file: CsvFile, options: CsvOptions): Promise<RowSample | undefined> {
  const { encoding, layout } = file.format;
  const from = Math.max(HEAD_BYTES, file.size - TAIL_BYTES);
  if (!canBeCut(file) || layout.escape) return undefined;
  const window = await readBytes(store, file, { start: from, end: file.size });
  const start = window.indexOf(LF) + 1;
  const bytes = window.subarray(start);
  if (start === 0 || bytes.filter((byte) => byte === QUOTE).length % 2 === 1) return undefined;
  try {
    const sample = await sampleOf(await asUtf8(bytes, encoding, true), true, { ...layout, firstLine: 1 }, options);
    if (sample.fault) return undefined;
    return {
      ...sample,
      profiles: countedFrom(from + start, sample.profiles),
      last: sample.last && { value: sample.last.value },
    };
  } catch (error) {
    if (error instanceof Obstructed) return undefined;
    throw error;
  }
}

function inspectionOf(
  file: ResolvedFile,
  format: CsvFormat,
  head: Head,
  whole: boolean,
  sample: RowSample,
  tail: RowSample | undefined,
): Inspection {
  const { fault } = sample;
  const notices = headNotices(head);
  if (whole && sample.rows === 0 && !fault) notices.push(NO_ROWS);
  notices.push(...totalsNotice(whole ? sample.last : tail?.last));
  return {
    format,
    columns: head.layout.names.map((name, at) => ({
      kind: 'cells',
      name,
      profile: addProfiles(must(sample.profiles[at]), tail?.profiles[at] ?? emptyProfile()),
    })),
    bytes: format.compression ? file.size * USUAL_EXPANSION : file.size,
    evidence: whole ? 'whole' : 'sample',
    dialect: head.layout.delimiter,
    notices,
    badRow: fault && badRowNotice({ ...fault, line: fault.line + 1 }),
  };
}
