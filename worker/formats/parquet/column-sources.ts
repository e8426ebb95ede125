import { must } from '../../../jobs/errors.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import type { Piece } from '../../tasks/streams.ts';
import { storedConstant } from './constant-values.ts';
import { FAULTY_WRITERS, type Footer, type RowGroup } from './footer.ts';
import { BIT_PACKED, BY_DICTIONARY, PLAIN, RLE } from './page-headers.ts';
import { storedColumnsOf } from './stored-columns.ts';
import { UNPACKED_CODECS } from './unpack.ts';
import { elementOf, isFlat } from './writing/elements.ts';
import type { ColumnSource } from './writing/plain-column.ts';
import type { InputGroup } from './writing/scatter.ts';

/** Some writers list BIT_PACKED for the levels that a flat column does not have. */
const READ_ENCODINGS = [PLAIN, RLE, BIT_PACKED, ...BY_DICTIONARY];

type SourceIn = (group: RowGroup) => ColumnSource;

/** The file's row groups, if it holds all these values as they are to be written, in pages that `PlainColumn` reads. */
export function inputGroups(values: Value[], piece: Piece, footer: Footer, path: string): InputGroup[] | undefined {
  if (FAULTY_WRITERS.test(footer.createdBy) || !values.every(({ type }) => isFlat(type))) return undefined;
  const elements = values.map(({ type }) => elementOf({ name: '', type }));
  const stored = storedColumnsOf(values, elements, piece, footer);
  const sourceOf = (value: Value, column: number): SourceIn | undefined => {
    const constant = storedConstant(value, piece);
    if (constant !== undefined) return ({ rows }) => ({ rows, constant });
    if (!stored[column]) return undefined;

    const { leaves, required } = stored[column];
    const chunkIn = ({ chunks }: RowGroup) => must(chunks[must(leaves[0])]);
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
