import { type ColumnType, isFloating } from '../../../../jobs/types/column-type.ts';
import { SAFE_DIGITS, significantDigits } from '../number-formats.ts';
import { serialOf } from '../serial-dates.ts';
import { escaped, type Styles } from './package.ts';

/** What follows a cell's reference, from a value in its standard spelling. */
export type CellXml = (value: string) => string;

/** What XML cannot hold, and an underscore that would be taken for the escape of such a character. */
const UNWRITABLE = /[^\t\n\r -\ufffd]|_(?=x[\dA-Fa-f]{4})/g;
/** A spreadsheet takes anything nearer to zero for zero. */
const [SMALLEST, LARGEST] = [1e-307, 1e308];
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(\.\d{1,3})?0*Z?)?$/;

const escapeOf = (character: string) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

/** An inline string is never computed, whatever it starts with. */
export function textXml(text: string, style: number): string {
  const content = escaped(text.replace(UNWRITABLE, escapeOf));
  const space = /^\s|\s$/.test(text) ? ' xml:space="preserve"' : '';
  return ` s="${style}" t="inlineStr"><is><t${space}>${content}</t></is></c>`;
}

const numberXml = (number: string | number, style: number) => ` s="${style}"><v>${number}</v></c>`;

function isHeldExactly(number: string, type: ColumnType): boolean {
  const size = Math.abs(Number(number));
  const digits = significantDigits(number).length;
  const limit = isFloating(type) ? LARGEST : 10 ** SAFE_DIGITS;
  return size < limit && (digits === 0 || size >= SMALLEST) && digits <= SAFE_DIGITS;
}

/** In General, a spreadsheet would show a long id as 1.23457E+11. */
function numberCode(type: ColumnType): string {
  if (isFloating(type)) return 'General';
  const scale = type.kind === 'decimal' ? Math.min(type.scale, SAFE_DIGITS) : 0;
  return scale > 0 ? `0.${'0'.repeat(scale)}` : '0';
}

/** A value that a spreadsheet cannot hold as it is becomes text, which keeps all of it. */
export function cellXmlFor(type: ColumnType, styles: Styles): CellXml {
  const textStyle = styles.of('@');
  const asText: CellXml = (value) => textXml(value, textStyle);
  switch (type.kind) {
    case 'boolean':
      return (value) => ` t="b"><v>${Number(value === 'true')}</v></c>`;
    case 'integer':
    case 'decimal':
    case 'float':
    case 'double': {
      const style = styles.of(numberCode(type));
      return (value) => (isHeldExactly(value, type) ? numberXml(value, style) : asText(value));
    }
    case 'date':
    case 'timestamp': {
      const zone = type.kind === 'timestamp' && type.zoned ? ' "UTC"' : '';
      const whole = styles.of(type.kind === 'date' ? 'yyyy\\-mm\\-dd' : `yyyy\\-mm\\-dd hh:mm:ss${zone}`);
      const fine = styles.of(`yyyy\\-mm\\-dd hh:mm:ss.000${zone}`);
      return (value) => {
        const [, day, clock = '00:00:00', fraction = ''] = DATE_AND_TIME.exec(value) ?? [];
        const serial = day && serialOf(Date.parse(`${day}T${clock}${fraction}Z`));
        return serial ? numberXml(serial, Number(fraction) ? fine : whole) : asText(value);
      };
    }
    default:
      return asText;
  }
}
