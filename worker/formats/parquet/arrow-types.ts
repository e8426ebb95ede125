import { BOOLEAN, type ColumnType, decimalType, MOST_DIGITS } from '../../../jobs/types/column-type.ts';
import { ARROW, type ArrowField } from './arrow-schema.ts';
import { geoArrowMeaning } from './geo.ts';
import { isInt64, leavesOf, type Meaning } from './meaning.ts';
import { periodMeaning } from './pandas.ts';
import { UnreadableColumn } from './schema.ts';

/** Extension types whose values say all that there is to say. */
const PLAIN_EXTENSION = /^(arrow\.json|google:sqlType:(datetime|json))$/;

/** Types that some writers store as bare numbers or bytes, and the kinds that show that this one did not. */
const ANNOTATED: Record<number, [name: string, kinds: ColumnType['kind'][]]> = {
  [ARROW.float]: ['float', ['float', 'double']],
  [ARROW.date]: ['date', ['date', 'timestamp']],
  [ARROW.time]: ['time of day', ['time']],
  [ARROW.timestamp]: ['timestamp', ['timestamp']],
  [ARROW.interval]: ['interval', ['interval']],
};

const isInt128 = (field: ArrowField) => field.type === ARROW.int && field.bits === 128;
export const arrowLeaves = (field: ArrowField): ArrowField[] =>
  field.children.length > 0 ? field.children.flatMap(arrowLeaves) : [field];

/** The name of a field's type, if what is stored does not show it. */
function hiddenType(field: ArrowField, stored: ColumnType | undefined): string | undefined {
  if (field.type === ARROW.duration) return 'duration';
  if (isInt128(field)) return '128-bit integer';
  const [name, kinds] = ANNOTATED[field.type] ?? [];
  return stored && kinds?.includes(stored.kind) ? undefined : name;
}

function extensionWithin(field: ArrowField): string | undefined {
  const name = field.extension?.name;
  return name && !PLAIN_EXTENSION.test(name) && name !== 'arrow.uuid'
    ? name
    : field.children.map(extensionWithin).find(Boolean);
}

function extensionMeaning({ extension }: ArrowField, stored: ColumnType): Meaning | undefined {
  switch (extension?.name) {
    case 'pandas.period':
      return isInt64(stored) ? periodMeaning(JSON.parse(extension.metadata).freq) : undefined;
    case 'geoarrow.wkb':
    case 'ogc.wkb':
      return geoArrowMeaning(extension.metadata, stored);
    case 'arrow.bool8':
      return { type: BOOLEAN, decoding: { kind: 'cast' } };
    case 'arrow.uuid':
      return stored.kind === 'binary' ? { type: { kind: 'uuid' }, decoding: { kind: 'cast' } } : undefined;
    default:
      return undefined;
  }
}

function durationMeaning({ unit }: ArrowField): Meaning {
  if (unit === 'us' || unit === 'ns') return { type: { kind: 'duration', unit } };
  return { type: { kind: 'duration', unit: 'us' }, decoding: { kind: 'scale', factor: unit === 's' ? 1e6 : 1e3 } };
}

/** What Arrow's schema adds to a column's stored type. */
export function arrowMeaning(field: ArrowField, stored: ColumnType): Meaning | undefined {
  const extended = extensionMeaning(field, stored);
  if (extended) return extended;
  const extension = extensionWithin(field);
  if (extension) throw new UnreadableColumn(`holds Arrow's extension type ${extension}, whose meaning would be lost`);
  if (field.type === ARROW.duration && isInt64(stored)) return durationMeaning(field);
  if (isInt128(field) && stored.kind === 'binary')
    return { type: decimalType(MOST_DIGITS, 0), decoding: { kind: 'int128', signed: Boolean(field.signed) } };
  const leaves = leavesOf(stored);
  const hidden = arrowLeaves(field)
    .map((leaf, at) => hiddenType(leaf, leaves[at]))
    .find(Boolean);
  if (hidden) throw new UnreadableColumn(`holds an Arrow ${hidden} that would turn into bare numbers or bytes`);
  return undefined;
}
