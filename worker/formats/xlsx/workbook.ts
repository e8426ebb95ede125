import { posix } from 'node:path';
import { LIMITS } from '../../../jobs/limits.ts';
import { openZip, type RangedFile, type ZipMember } from '../../sources/zip.ts';
import { notAWorkbook, passwordProtected, tooLarge } from './messages.ts';
import { type NumberFormat, readFormats } from './number-formats.ts';
import type { DateSystem } from './serial-dates.ts';
import { SharedStrings } from './shared-strings.ts';
import { withoutEscapes } from './strings.ts';
import { Malformed, OPEN, XmlReader } from './xml-reader.ts';

export interface Sheet {
  name: string;
  isVisible: boolean;
  part: ZipMember;
}

/** All that it takes to make sense of a sheet's cells. */
export interface Workbook {
  label: string;
  /** Those that hold cells, in the order of their tabs. */
  sheets: Sheet[];
  dateSystem: DateSystem;
  /** It asks to be computed when it is opened, as programs do that cannot compute. */
  awaitsComputing: boolean;
  formats: (NumberFormat | undefined)[];
  strings: SharedStrings;
}

interface Relationship {
  id: string | undefined;
  /** The last word of its type, which the strict and the usual form of the standard have in common. */
  type: string;
  path: string;
}

/** The files within a workbook. Their names count without letter case. */
class Parts {
  readonly #label: string;
  readonly #members: Map<string, ZipMember>;

  constructor(label: string, members: ZipMember[]) {
    this.#label = label;
    this.#members = new Map(members.map((member) => [Parts.#keyOf(member.name), member]));
  }

  static #keyOf(name: string): string {
    return posix.join('/', name.replaceAll('\\', '/')).toLowerCase();
  }

  has(path: string): boolean {
    return this.#members.has(Parts.#keyOf(path));
  }

  get(path: string): ZipMember {
    const member = this.#members.get(Parts.#keyOf(path));
    if (!member) throw new Malformed(`it lacks its part ${path}`);
    if (member.isEncrypted) throw passwordProtected(this.#label);
    return member;
  }

  /** For a part whose content is kept while a sheet is read. */
  xml(path: string, what = `a part ${path}`, limit: number = LIMITS.workbookPartBytes): XmlReader {
    const member = this.get(path);
    if (member.size > limit) throw tooLarge(this.#label, what, member.size, limit);
    return new XmlReader(member.read());
  }

  async relationshipsOf(path: string): Promise<Relationship[]> {
    const { dir, base } = posix.parse(path);
    const xml = this.xml(posix.join(dir, '_rels', `${base}.rels`));
    const found: Relationship[] = [];
    await xml.forEach((token) => {
      if (token !== OPEN || xml.name !== 'Relationship') return;
      const type = posix.basename(xml.attribute('Type') ?? '');
      found.push({ id: xml.attribute('Id'), type, path: posix.resolve(dir, xml.attribute('Target') ?? '') });
    });
    return found;
  }
}

/** The caller closes its `strings`. */
export async function openWorkbook(file: RangedFile, scratch: string): Promise<Workbook> {
  const { label } = file;
  const parts = new Parts(label, await openZip(file));
  const main = await mainPartOf(parts, label);
  const related = await parts.relationshipsOf(main);
  const strings = new SharedStrings(scratch);
  const book: Workbook = { label, sheets: [], dateSystem: 1900, awaitsComputing: false, formats: [], strings };

  const byId = new Map(related.map((each) => [each.id, each]));
  const xml = parts.xml(main);
  await xml.forEach((token) => {
    if (token !== OPEN) return;
    if (xml.name === 'workbookPr' && xml.isSet('date1904')) book.dateSystem = 1904;
    if (xml.name === 'calcPr') book.awaitsComputing = xml.isSet('fullCalcOnLoad');
    if (xml.name !== 'sheet') return;
    const name = withoutEscapes(xml.attribute('name') ?? '');
    const isVisible = (xml.attribute('state') ?? 'visible') === 'visible';
    const relationship = byId.get(xml.attribute('id'));
    // A module of macros may be listed as a hidden sheet that has no part.
    if (!relationship && isVisible) throw new Malformed(`it lacks its sheet ${name}`);
    if (relationship?.type === 'worksheet') book.sheets.push({ name, isVisible, part: parts.get(relationship.path) });
  });

  const pathOf = (type: string) => related.find((each) => each.type === type)?.path;
  const [styles, shared] = [pathOf('styles'), pathOf('sharedStrings')];
  if (styles) book.formats = await readFormats(parts.xml(styles, 'styles'));
  // Some programs name this part without writing it. A cell that needs it is found out when it is read.
  if (shared && parts.has(shared)) await strings.load(parts.xml(shared, 'shared strings', LIMITS.sharedStringsBytes));
  return book;
}

async function mainPartOf(parts: Parts, label: string): Promise<string> {
  const top = parts.has('/_rels/.rels') ? await parts.relationshipsOf('/') : [];
  const path = top.find(({ type }) => type === 'officeDocument')?.path;
  if (path === undefined) throw notAWorkbook(label, 'a ZIP archive of another kind');
  if (path.endsWith('.bin')) throw notAWorkbook(label, 'a binary .xlsb workbook');
  if (/^\/(word|ppt)\//.test(path)) throw notAWorkbook(label, 'a Word or PowerPoint document');
  return path;
}
