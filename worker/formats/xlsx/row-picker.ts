import type { CountedNotice } from '../../../jobs/file-findings.ts';
import { quoted } from '../../../jobs/wording.ts';
import { isTotalsLabel } from '../cells/header/notices.ts';
import { isRemarkRow, isRepeatedHeader, isShuffledHeader, LONGEST_FOOTER } from '../cells/header/odd-rows.ts';
import { isFilled } from '../cells/header/records.ts';
import type { XlsxFormat } from '../inspection.ts';
import { recordOf, textOfRow } from './layout.ts';
import { type Oddity, oddityNotice, shuffledHeader } from './messages.ts';
import { cellPlace } from './references.ts';
import type { SheetRow } from './sheet-reader.ts';

/** Tells a table's rows from those that are passed over: titles, empty rows, repeated headers and a footer. */
export class RowPicker {
  readonly #label: string;
  readonly #format: XlsxFormat;
  readonly #names: Set<string>;
  readonly #oddities = new Map<Oddity, { count: number; example: string }>();
  /** The last rows, which are a footer if the sheet ends after them. */
  readonly #held: SheetRow[] = [];
  #lastSeen: number;
  #lastGiven: number;
  #lastRow: SheetRow | undefined;

  constructor(label: string, format: XlsxFormat) {
    this.#label = label;
    this.#format = format;
    this.#names = new Set(format.header?.map((name) => name.toLowerCase()));
    this.#lastSeen = format.firstLine - 1;
    this.#lastGiven = format.firstLine - 1;
  }

  /** Takes the sheet's next row, and adds to `rows` those that are now known to be the table's. */
  pick(row: SheetRow, rows: SheetRow[]): void {
    const { firstLine, footer } = this.#format;
    if (row.line < firstLine) return;
    const held = this.#held;
    const mayEnd = footer === undefined && this.#mayBeFooter(row);
    this.#lastSeen = row.line;
    held.push(row);
    if (!mayEnd) for (const each of held.splice(0, held.length - (footer ?? 0))) this.#give(each, rows);
  }

  /** For when the sheet has ended. */
  finish(): void {
    for (const row of this.#held) this.note('footer', () => quoted(textOfRow(row), 120));
    const { line = 0, cells = [] } = this.#lastRow ?? {};
    const column = cells.findIndex(isFilled);
    if (isTotalsLabel(cells[column] ?? ''))
      this.note('totals', () => `${quoted(cells[column] ?? '')} in ${cellPlace(this.#format.sheet, line, column)}`);
  }

  note(oddity: Oddity, example: () => string, count = 1): void {
    const noted = this.#oddities.get(oddity) ?? { count: 0, example: example() };
    noted.count += count;
    this.#oddities.set(oddity, noted);
  }

  notices(): CountedNotice[] {
    return [...this.#oddities].map(([oddity, { count, example }]) => oddityNotice(this.#label, oddity, count, example));
  }

  #mayBeFooter(row: SheetRow): boolean {
    const isBelowGap = this.#held.length > 0 || row.line > this.#lastSeen + 1;
    return isBelowGap && this.#held.length < LONGEST_FOOTER && isRemarkRow(recordOf(row, this.#format), this.#format);
  }

  #give(row: SheetRow, rows: SheetRow[]): void {
    this.#passGapAbove(row, rows);
    const place = () => `row ${row.line} of sheet ${quoted(this.#format.sheet)}`;
    if (this.#repeatsHeader(row)) {
      this.note('header', place);
      return;
    }
    if (row.isHidden) this.note('hidden', place);
    rows.push(row);
    this.#lastRow = row;
  }

  /** In a table of one column, an empty row is a null. */
  #passGapAbove({ line }: SheetRow, rows: SheetRow[]): void {
    const first = this.#lastGiven + 1;
    const isNull = this.#format.width === 1;
    this.#lastGiven = line;
    if (line > first) this.note(isNull ? 'nullRow' : 'blank', () => '', line - first);
    for (let empty = first; isNull && empty < line; empty++)
      rows.push({ line: empty, cells: [], kinds: [], characters: 0, isHidden: false });
  }

  #repeatsHeader(row: SheetRow): boolean {
    const format = this.#format;
    if (row.kinds[format.left] === 'value' || !this.#names.has(row.cells[format.left]?.trim().toLowerCase() ?? ''))
      return false;
    const record = recordOf(row, { left: format.left, width: Math.max(format.width, row.cells.length - format.left) });
    if (isRepeatedHeader(record, format)) return true;
    // Every row below it would have its values under the wrong names.
    if (isShuffledHeader(record, format)) throw shuffledHeader(this.#label, format.sheet, row.line);
    return false;
  }
}
