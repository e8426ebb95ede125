import { LIMITS } from '../../../jobs/limits.ts';
import { quoted } from '../../../jobs/wording.ts';
import { isFilled } from '../cells/header/records.ts';
import { formatted, storedDigits } from './number-formats.ts';
import { cellPlace, columnOf, SHEET } from './references.ts';
import { RichText, withoutEscapes } from './strings.ts';
import type { Sheet, Workbook } from './workbook.ts';
import { CLOSE, Malformed, OPEN, STARVED, type Token, XmlReader } from './xml-reader.ts';

/** A `value` is a number, date or boolean in its standard spelling. An `uncomputed` cell holds its formula. */
export type CellKind = 'value' | 'text' | 'error' | 'uncomputed';

/** A row that holds something. Both lists have holes for its empty cells. */
export interface SheetRow {
  /** Counted from 1. */
  line: number;
  cells: (string | undefined)[];
  kinds: (CellKind | undefined)[];
  characters: number;
  isHidden: boolean;
}

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const BOOLEANS = new Map(Object.entries({ 0: 'FALSE', 1: 'TRUE', false: 'FALSE', true: 'TRUE' }));
const newRow = (line: number, isHidden: boolean): SheetRow => ({ line, cells: [], kinds: [], characters: 0, isHidden });

/** The rows of a sheet, with each cell as text. */
export class SheetReader {
  /** Told of each range of merged cells. They come after all rows. */
  onMerged: (range: string) => void = () => {};
  /** Told of each formula whose stored value is the 0 that some programs write for want of a result. */
  onPlaceholder: (line: number, column: number) => void = () => {};

  readonly #book: Workbook;
  readonly #sheet: Sheet;
  readonly #xml: XmlReader;
  readonly #inline = new RichText();
  #row = newRow(0, false);
  #isInData = false;
  /** Of the present cell. `#within` is the tag whose text is being read. */
  #column = -1;
  #type: string | undefined;
  #style = 0;
  #stored: string | undefined;
  #formula: string | undefined;
  #within: 'v' | 'f' | 'is' | undefined;

  constructor(book: Workbook, sheet: Sheet) {
    this.#book = book;
    this.#sheet = sheet;
    this.#xml = new XmlReader(sheet.part.read());
  }

  async next(): Promise<SheetRow | undefined> {
    let row = this.#nextAtHand();
    while (!row && (await this.#xml.fill())) row = this.#nextAtHand();
    return row;
  }

  close(): Promise<void> {
    return this.#xml.close();
  }

  #nextAtHand(): SheetRow | undefined {
    const xml = this.#xml;
    for (let token = xml.next(); token !== STARVED; token = xml.next()) {
      if (this.#within) this.#readContent(token);
      else if (token === OPEN) this.#open();
      else if (token !== CLOSE || !this.#isInData) continue;
      else if (xml.name === 'c') this.#closeCell();
      else if (xml.name === 'sheetData') this.#isInData = false;
      else if (xml.name === 'row' && this.#row.cells.some(isFilled)) return this.#row;
    }
    return undefined;
  }

  #open(): void {
    const xml = this.#xml;
    const { name } = xml;
    if (!this.#isInData) {
      this.#isInData = name === 'sheetData';
      if (name === 'mergeCell') this.onMerged(xml.attribute('ref') ?? '');
    } else if (name === 'c') this.#openCell();
    else if (name === 'v' || name === 'is') {
      this.#within = name;
      this.#stored = '';
    } else if (name === 'f') {
      this.#within = name;
      this.#formula = '';
    } else if (name === 'row') this.#openRow();
  }

  #openRow(): void {
    const line = Number(this.#xml.attribute('r') ?? this.#row.line + 1);
    if (!Number.isInteger(line) || line <= this.#row.line)
      throw new Malformed(`the rows of sheet ${this.#sheet.name} are out of order after row ${this.#row.line}`);
    if (line > SHEET.rows) throw new Malformed(`sheet ${this.#sheet.name} has more rows than a sheet can hold`);
    this.#row = newRow(line, this.#xml.isSet('hidden'));
    this.#column = -1;
  }

  #openCell(): void {
    const xml = this.#xml;
    const reference = xml.attribute('r');
    this.#column = reference === undefined ? this.#column + 1 : columnOf(reference);
    if (this.#column < 0 || this.#column >= SHEET.columns)
      throw new Malformed(`row ${this.#row.line} of sheet ${this.#sheet.name} has a cell outside the sheet`);
    this.#type = xml.attribute('t');
    this.#style = Number(xml.attribute('s') ?? 0);
    this.#stored = undefined;
    this.#formula = undefined;
  }

  #readContent(token: Token): void {
    const xml = this.#xml;
    if (token === CLOSE && xml.name === this.#within) {
      if (this.#within === 'is') {
        this.#stored = this.#inline.take();
        this.#type = 'inlineStr';
      }
      this.#within = undefined;
    } else if (this.#within === 'is') this.#inline.add(token, xml);
    else if (token === OPEN || token === CLOSE) throw this.#malformed('has a tag within its value');
    else if (this.#within === 'v') this.#stored += xml.text;
    else this.#formula += xml.text;
  }

  #closeCell(): void {
    const stored = this.#stored;
    const type = this.#type;
    if (stored !== undefined && type === 'inlineStr') this.#put(stored, 'text');
    else if (stored !== undefined && type === 'str') this.#put(withoutEscapes(stored), 'text');
    else if (stored) this.#putStored(stored.trim());
    else if (this.#formula !== undefined) this.#put(`=${this.#formula}`, 'uncomputed');
    else if (type === 'e') this.#put('#N/A', 'error');
  }

  #putStored(stored: string): void {
    switch (this.#type ?? 'n') {
      case 'n':
        this.#putNumber(stored);
        break;
      case 's':
        this.#put(this.#book.strings.at(Number(stored)), 'text');
        break;
      case 'b':
        this.#put(BOOLEANS.get(stored), 'value');
        break;
      case 'd':
        this.#putIsoDate(stored);
        break;
      case 'e':
        this.#put(stored, 'error');
        break;
      default:
        throw this.#malformed(`has the unknown type ${quoted(this.#type ?? '')}`);
    }
  }

  #putNumber(stored: string): void {
    const { formats, dateSystem, awaitsComputing } = this.#book;
    const value = Number(stored);
    if (!NUMBER.test(stored) || !Number.isFinite(value)) {
      // Programs write NaN and INF here, which a spreadsheet does not take for numbers either.
      this.#put(stored, 'error');
      return;
    }
    if (value === 0 && awaitsComputing && this.#formula !== undefined) this.onPlaceholder(this.#row.line, this.#column);
    const format = formats[this.#style];
    const shown = format && formatted(value, format, dateSystem);
    if (shown) this.#put(shown, format?.kind === 'padded' ? 'text' : 'value');
    else this.#put(storedDigits(stored, value), 'value');
  }

  #putIsoDate(stored: string): void {
    const showsDayOnly = this.#book.formats[this.#style]?.kind === 'date';
    const shown = showsDayOnly ? stored.replace(/T00:00(:00(\.0+)?)?Z?$/, '') : stored;
    this.#put(shown.replace(/^T/, '').replace('T', ' '), 'value');
  }

  #put(text: string | undefined, kind: CellKind): void {
    const row = this.#row;
    if (text === undefined) throw this.#malformed('refers to a value that the workbook lacks');
    if (row.cells[this.#column] !== undefined) throw this.#malformed('is given twice');
    row.cells[this.#column] = text;
    row.kinds[this.#column] = kind;
    row.characters += text.length;
    if (row.characters > LIMITS.recordBytes) throw this.#malformed('takes its row past the limit of 16 MiB');
  }

  #malformed(words: string): Malformed {
    return new Malformed(`${cellPlace(this.#sheet.name, this.#row.line, this.#column)} ${words}`);
  }
}
