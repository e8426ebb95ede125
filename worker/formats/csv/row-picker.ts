import { afterPadding, bytesOfText, startsWith, textOf } from '../../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { type ByteBuffer, withRoom } from '../cells/byte-buffer.ts';
import { isRepeatedHeader, isShuffledHeader, LONGEST_FOOTER } from '../cells/header/odd-rows.ts';
import type { Fault } from '../cells/rows.ts';
import type { Ending } from '../cells/text.ts';
import { CsvObstructed } from './obstacles.ts';
import { faultOf, isComment, isRemark, type RowRules, swallowsRows } from './odd-lines.ts';
import { type CsvRecord, rawText, recordAt } from './records.ts';
import { COMMENT, CTRL_Z, HASH, SOUND, type Tokenizer } from './tokenizer.ts';

export type Oddity =
  'blank' | 'comment' | 'header' | 'footer' | 'padding' | 'extraCells' | 'formula' | 'nullLine' | 'lastLine';

/** What was read otherwise than it stands: how often, and the first such line. */
export type Oddities = Partial<Record<Oddity, { count: number; text: string }>>;

export interface Extent {
  ends: Ending;
  /** Unionyard wrote it, so every line is a row. */
  own: boolean;
  /** How many lines stand above it. */
  lines?: number | undefined;
  blockBytes?: number | undefined;
}

const ANY_LENGTH = -1;
const MOST_HELD_BYTES = 2 ** 20;
const [TAB, SPACE, BOM_START] = [0x09, 0x20, 0xef];

/** Tells the rows among a block's records from the lines that are passed over, and from those that are at fault. */
export class RowPicker {
  readonly oddities: Oddities = {};
  count = 0;
  faults: Fault[] = [];

  readonly #tokens: Tokenizer;
  readonly #block: ByteBuffer;
  readonly #rules: RowRules;
  readonly #extent: Extent;
  readonly #firstName: Uint8Array | undefined;
  /** For each byte, as bits, the lengths of the first cells that start with it and could open a line that is no row. */
  readonly #suspects = new Int32Array(256);
  readonly #names: Set<string>;
  /** For each row, its record and its first entry among the cells. */
  records: Int32Array = new Int32Array(256);
  entries: Int32Array = new Int32Array(256);
  #freeEntry = 0;

  constructor(tokens: Tokenizer, block: ByteBuffer, rules: RowRules, extent: Extent) {
    this.#tokens = tokens;
    this.#block = block;
    this.#rules = rules;
    this.#extent = extent;
    this.#firstName = rules.header && bytesOfText(rules.header[0] ?? '');
    for (const byte of [TAB, SPACE, HASH, BOM_START, CTRL_Z, this.#firstName?.[0] ?? SPACE])
      this.#suspects[byte] = ANY_LENGTH;
    this.#names = new Set(rules.header?.map((name) => name.toLowerCase()));
    for (const name of this.#names) {
      for (const bytes of [Buffer.from(name), Buffer.from(name.toUpperCase())]) {
        const first = bytes[0] ?? SPACE;
        this.#suspects[first] = (this.#suspects[first] ?? 0) | (1 << bytes.length);
      }
    }
  }

  /** Sorts the block's records, and gives the number of those that it has dealt with. The others come again. */
  pick(isLast: boolean): number {
    const tail = this.#tailStart(isLast);
    this.#select(isLast && this.#extent.ends === 'file' ? this.#withoutFooter(tail) : tail);
    return tail;
  }

  /** The first of the last records, which are judged only once it is known whether the file ends after them. */
  #tailStart(isLast: boolean): number {
    const { count, starts } = this.#tokens;
    const { width, footer } = this.#rules;
    if (this.#extent.own || (isLast && this.#extent.ends === 'piece')) return count;
    if (footer === undefined && !this.#hasLateGap()) return count;
    let start = count;
    for (let filled = 0; start > 0; start--) {
      if (width > 1 && (starts[count] ?? 0) - (starts[start] ?? 0) > MOST_HELD_BYTES) break;
      if (this.#isBlank(start - 1)) continue;
      const mayEnd = footer === undefined ? filled < LONGEST_FOOTER && this.#mayBeRemark(start - 1) : filled < footer;
      if (!mayEnd) break;
      filled++;
    }
    return start;
  }

  #hasLateGap(): boolean {
    const { count } = this.#tokens;
    for (let record = Math.max(0, count - LONGEST_FOOTER - 1); record < count; record++)
      if (this.#isBlank(record)) return true;
    return false;
  }

  #mayBeRemark(record: number): boolean {
    return this.#tokens.states[record] === COMMENT || isRemark(this.#record(record), this.#rules);
  }

  /** Passes over the footer, and gives the number of the records above it. */
  #withoutFooter(tail: number): number {
    const { count } = this.#tokens;
    const { width, footer } = this.#rules;
    let start = tail;
    while (!footer && start < count && !this.#isBlank(start)) start++;
    for (let record = start; record < count; record++) {
      if (!this.#isBlank(record)) this.#note('footer', record);
      else if (width === 1 && !footer) this.#note('lastLine', record);
      else if (this.#widthOf(record) > 1) this.#note('blank', record);
    }
    return start;
  }

  #select(records: number): void {
    const { cells, firsts, lines, states } = this.#tokens;
    const { bytes } = this.#block;
    const suspects = this.#suspects;
    const entriesOfRow = 2 * this.#rules.width;
    this.records = withRoom(this.records, records);
    this.entries = withRoom(this.entries, records);
    this.#freeEntry = firsts[this.#tokens.count] ?? 0;
    this.faults = [];
    let count = 0;
    for (let record = 0; record < records; record++) {
      const first = firsts[record] ?? 0;
      const start = cells[first] ?? ABSENT;
      const isWhole = (firsts[record + 1] ?? 0) - first === entriesOfRow && states[record] === SOUND;
      const length = (cells[first + 1] ?? 0) - start;
      const startsAsRow = start !== ABSENT && length > 0 && (((suspects[bytes[start] ?? 0] ?? 0) >> length) & 1) === 0;
      const isOneLine = (lines[record + 1] ?? 0) - (lines[record] ?? 0) === 1;
      const entry = isWhole && startsAsRow && isOneLine ? first : this.#judge(record);
      if (entry === undefined) continue;
      this.records[count] = record;
      this.entries[count++] = entry;
    }
    this.count = count;
  }

  /** Gives the first entry of a record's cells if it is a row after all. */
  #judge(record: number): number | undefined {
    const rules = this.#rules;
    const { firsts, states, lines } = this.#tokens;
    const width = this.#widthOf(record);
    const isSound = states[record] === SOUND;
    if (this.#extent.own && isSound && width === rules.width) return firsts[record];
    if (this.#isBlank(record)) {
      if (rules.width === 1 || width > 1) this.#note(rules.width === 1 ? 'nullLine' : 'blank', record);
      return rules.width === 1 ? this.#padded(record, 0) : undefined;
    }
    const passedOver = states[record] === COMMENT ? 'comment' : this.#passedOverAs(record);
    if (passedOver) return void this.#note(passedOver, record);

    const spansLines = (lines[record + 1] ?? 0) - (lines[record] ?? 0) > 1;
    if (isSound && width === rules.width && !(spansLines && swallowsRows(this.#record(record), rules)))
      return firsts[record];
    if (isSound && width < rules.width && rules.shortRows === 'pad') return this.#padded(record, width);
    if (isSound && width > rules.width && this.#hasOnlyEmptyExtras(record, width)) {
      if (!rules.slack) this.#note('extraCells', record);
      return firsts[record];
    }
    const line = this.#record(record);
    this.faults.push({ line: line.line, text: line.text, ...faultOf(line, rules) });
    return undefined;
  }

  #passedOverAs(record: number): Oddity | undefined {
    const { cells, firsts } = this.#tokens;
    const { bytes } = this.#block;
    const start = cells[firsts[record] ?? 0] ?? ABSENT;
    const end = start === ABSENT ? ABSENT : (cells[(firsts[record] ?? 0) + 1] ?? 0);
    const opening = start === ABSENT ? undefined : bytes[start];
    if (opening === HASH && isComment(this.#record(record), this.#rules)) return 'comment';
    const name = this.#firstName;
    const isName =
      name && (name.length === 0 ? start === end : startsWith(bytes, afterPadding(bytes, start, end), end, name));
    const isMarked = opening === BOM_START || opening === CTRL_Z;
    if (!isName && !isMarked && !(start !== ABSENT && this.#names.has(textOf(bytes, start, end).toLowerCase())))
      return undefined;
    const line = this.#record(record);
    if (isRepeatedHeader(line, this.#rules)) return 'header';
    // Every row below it would have its values under the wrong names.
    if (isShuffledHeader(line, this.#rules)) throw new CsvObstructed('shuffled', line.line);
    return undefined;
  }

  /** `Smith, Sons,` has an extra empty cell too, but only because a delimiter in its text has shifted the rest. */
  #hasOnlyEmptyExtras(record: number, width: number): boolean {
    const rules = this.#rules;
    if (!this.#isEmptyFrom(record, rules.width)) return false;
    if (rules.slack) return true;
    const hasProse = this.#record(record).cells.some((cell, at) => at > 0 && /^ \S/.test(cell ?? ''));
    return width - rules.width > rules.emptyTail && !hasProse;
  }

  /** A copy of the record's first cells, with nulls up to the width of a row. */
  #padded(record: number, width: number): number {
    const tokens = this.#tokens;
    const first = tokens.firsts[record] ?? 0;
    const entry = this.#freeEntry;
    this.#freeEntry += 2 * this.#rules.width;
    tokens.cells = withRoom(tokens.cells, this.#freeEntry);
    tokens.cells.copyWithin(entry, first, first + 2 * width);
    tokens.cells.fill(ABSENT, entry + 2 * width, this.#freeEntry);
    return entry;
  }

  #widthOf(record: number): number {
    return ((this.#tokens.firsts[record + 1] ?? 0) - (this.#tokens.firsts[record] ?? 0)) / 2;
  }

  /** It has only spaces and bare delimiters. In a file of one column, `""` is a value. */
  #isBlank(record: number): boolean {
    if (this.#tokens.states[record] !== SOUND || !this.#isEmptyFrom(record, 0)) return false;
    return this.#rules.width > 1 || !rawText(this.#tokens, this.#block.bytes, record).includes('"');
  }

  #isEmptyFrom(record: number, column: number): boolean {
    const { cells, firsts } = this.#tokens;
    const { bytes } = this.#block;
    for (let entry = (firsts[record] ?? 0) + 2 * column; entry < (firsts[record + 1] ?? 0); entry += 2) {
      const start = cells[entry] ?? ABSENT;
      const end = start === ABSENT ? ABSENT : (cells[entry + 1] ?? 0);
      for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== TAB) return false;
    }
    return true;
  }

  #record(record: number): CsvRecord {
    return recordAt(this.#tokens, this.#block.bytes, record);
  }

  #note(oddity: Oddity, record: number): void {
    const noted = this.oddities[oddity] ?? {
      count: 0,
      text: rawText(this.#tokens, this.#block.bytes, record).slice(0, 200),
    };
    noted.count++;
    this.oddities[oddity] = noted;
  }
}
