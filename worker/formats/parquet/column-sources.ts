import { must } from '../../../jobs/errors.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import { sameType } from '../../../jobs/types/column-type.ts';
import type { Piece } from '../../tasks/streams.ts';
import { storedConstant } from './constant-values.ts';
import { chunkPlaces, FAULTY_WRITERS, type Footer, type RowGroup } from './footer.ts';
import { BIT_PACKED, BY_DICTIONARY, PLAIN, RLE } from './page-headers.ts';
import { parquetFormatOf } from './reading.ts';
import { OPTIONAL, REQUIRED, storageOf } from './schema.ts';
import { UNPACKED_CODECS } from './unpack.ts';
import { elementOf, isFlat } from './writing/elements.ts';
import type { ColumnSource } from './writing/plain-column.ts';
import type { InputGroup } from './writing/scatter.ts';

/** Some writers list BIT_PACKED for the levels that a flat column does not have. */
const READ_ENCODINGS = [PLAIN, RLE, BIT_PACKED, ...BY_DICTIONARY];

type SourceIn = (group: RowGroup) => ColumnSource;

/** The row groups of `footer`, if the file holds all these values as they are to be written, in pages that `PlainColumn` reads. */
export function inputGroups(values: Value[], piece: Piece, footer: Footer, path: string): InputGroup[] | undefined {
  if (FAULTY_WRITERS.test(footer.createdBy)) return undefined;
  const places = chunkPlaces(footer.columns);
  const sourceOf = (value: Value): SourceIn | undefined => {
    if (!isFlat(value.type)) return undefined;
    const constant = storedConstant(value, piece);
    if (constant !== undefined) return ({ rows }) => ({ rows, constant });

    const slot = value.kind === 'read' ? piece.slots[value.column] : undefined;
    if (slot?.kind !== 'typed' || !sameType(slot.type, value.type)) return undefined;
    const element = footer.columns[slot.at];
    if (!element || parquetFormatOf(piece.file).decoded?.[slot.at]?.decoding) return undefined;
    const required = element.repetition === REQUIRED;
    const storage = storageOf(required ? { ...element, repetition: OPTIONAL } : element);
    if (storage !== storageOf(elementOf({ name: element.name, type: value.type }))) return undefined;

    const chunkIn = ({ chunks }: RowGroup) => must(chunks[must(places[slot.at]?.[0])]);
    const isReadable = footer.groups
      .map(chunkIn)
      .every(
        ({ codec, encodings }) =>
          UNPACKED_CODECS.includes(codec) && encodings.every((each) => READ_ENCODINGS.includes(each)),
      );
    return isReadable ? (group) => ({ rows: group.rows, path, chunk: chunkIn(group), required }) : undefined;
  };
  const sources = values.map(sourceOf);
  if (!sources.every((source) => source !== undefined)) return undefined;
  return footer.groups.map((group) => ({ rows: group.rows, columns: sources.map((source) => source(group)) }));
}
