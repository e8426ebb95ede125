// The parts of a workbook of one sheet, other than that sheet.

const STANDARD = 'http://schemas.openxmlformats.org';
const RELATIONSHIP = `${STANDARD}/officeDocument/2006/relationships`;
const CONTENT = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
export const NAMESPACE = `xmlns="${STANDARD}/spreadsheetml/2006/main"`;
export const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const SHEET_PART = 'xl/worksheets/sheet1.xml';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\r': '&#13;' };
export const escaped = (text: string): string => text.replace(/[&<>"\r]/g, (character) => ENTITIES[character] ?? '');

/** The numbers below belong to the built-in formats. */
const FIRST_CUSTOM_ID = 164;
const BUILT_IN_IDS: Record<string, number> = { General: 0, '0': 1, '@': 49 };
export const HEADER_STYLE = 1;
const FIXED_STYLES = [
  '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>',
  '<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>',
];

/** Gives each number format a style. */
export class Styles {
  readonly #codes: string[] = [];

  of(code: string): number {
    if (!this.#codes.includes(code)) this.#codes.push(code);
    return FIXED_STYLES.length + this.#codes.indexOf(code);
  }

  xml(): string {
    const formats = this.#codes.map((code, at) => ({ code, id: BUILT_IN_IDS[code] ?? FIRST_CUSTOM_ID + at }));
    const customs = formats
      .filter(({ id }) => id >= FIRST_CUSTOM_ID)
      .map(({ id, code }) => `<numFmt numFmtId="${id}" formatCode="${escaped(code)}"/>`);
    const styles = formats.map(
      ({ id }) => `<xf numFmtId="${id}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`,
    );
    const font = '<sz val="11"/><name val="Calibri"/>';
    const fills = ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`);
    return [
      `<styleSheet ${NAMESPACE}>`,
      listOf('numFmts', customs),
      listOf('fonts', [`<font>${font}</font>`, `<font><b/>${font}</font>`]),
      listOf('fills', fills),
      listOf('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
      listOf('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
      listOf('cellXfs', [...FIXED_STYLES, ...styles]),
      listOf('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
      '</styleSheet>',
    ].join('');
  }
}

function listOf(tag: string, items: string[]): string {
  return items.length > 0 ? `<${tag} count="${items.length}">${items.join('')}</${tag}>` : '';
}

function relationships(targets: Record<string, string>): string {
  const entries = Object.entries(targets).map(
    ([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATIONSHIP}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${STANDARD}/package/2006/relationships">${entries.join('')}</Relationships>`;
}

export function partsAround(styles: Styles): Record<string, string> {
  return {
    '[Content_Types].xml': [
      `<Types xmlns="${STANDARD}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      `<Override PartName="/xl/workbook.xml" ContentType="${CONTENT}.sheet.main+xml"/>`,
      `<Override PartName="/${SHEET_PART}" ContentType="${CONTENT}.worksheet+xml"/>`,
      `<Override PartName="/xl/styles.xml" ContentType="${CONTENT}.styles+xml"/>`,
      '</Types>',
    ].join(''),
    '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml': `<workbook ${NAMESPACE} xmlns:r="${RELATIONSHIP}"><bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/styles.xml': styles.xml(),
  };
}
