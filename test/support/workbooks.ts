import { readFileSync } from 'node:fs';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';

/** A workbook that another program wrote. */
export const savedWorkbook = (name: string): Buffer =>
  readFileSync(new URL(`../fixtures/workbooks/${name}`, import.meta.url));

type Cell = string | number | null | { xml: string };

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A number as it is stored, in the style that is at this place among the workbook's `formats`, from 1. */
export const stored = (number: string | number, style = 0) => ({ xml: `<c s="${style}"><v>${number}</v></c>` });

function cellXml(cell: Cell): string {
  if (cell === null) return '<c/>';
  if (typeof cell === 'string') return `<c t="inlineStr"><is><t>${escaped(cell)}</t></is></c>`;
  return typeof cell === 'number' ? stored(cell).xml : cell.xml;
}

export const sheetXml = (rows: Cell[][], after = ''): string =>
  `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cellXml).join('')}</row>`).join('')}</sheetData>${after}</worksheet>`;

interface Options {
  /** Built-in numbers, or codes. */
  formats?: (string | number)[];
  strings?: string;
  settings?: string;
  level?: number;
}

/** A workbook with just the XML that a test needs. A sheet is its rows, or its XML. */
export async function workbookOf(sheets: Record<string, Cell[][] | string>, options: Options = {}): Promise<Buffer> {
  const { formats = [], strings = '', settings = '', level } = options;
  const names = Object.keys(sheets);
  const link = (id: string, type: string) => `<Relationship Id="${id}" Type="a/${type}" Target="/xl/${id}.xml"/>`;
  const links = [link('styles', 'styles'), link('strings', 'sharedStrings')];
  const idOf = (format: string | number, at: number) => (typeof format === 'number' ? format : 200 + at);
  const codes = formats.map((code, at) => `<numFmt numFmtId="${200 + at}" formatCode="${escaped(String(code))}"/>`);
  const styles = formats.map((format, at) => `<xf numFmtId="${idOf(format, at)}"/>`);
  const tabs = names.map((name, at) => `<sheet name="${escaped(name)}" r:id="s${at}"/>`);
  const parts = {
    '_rels/.rels': `<Relationships>${link('book', 'officeDocument')}</Relationships>`,
    'xl/book.xml': `<workbook>${settings}<sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/book.xml.rels': `<Relationships>${[...links, ...names.map((_, at) => link(`s${at}`, 'worksheet'))].join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings}</sst>`,
  };
  for (const [at, sheet] of Object.values(sheets).entries())
    parts[`xl/s${at}.xml`] = typeof sheet === 'string' ? sheet : sheetXml(sheet);
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level });
  for (const [name, xml] of Object.entries(parts)) await zip.add(name, new TextReader(xml));
  return Buffer.from(await zip.close());
}
