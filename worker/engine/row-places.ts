// A row's place in the order of all inputs is one number, `_at`: the ordinal of its piece, and below that its row number.

const ROW_BITS = 36;

export const placeSql = (ordinal: string, row: string): string => `(${ordinal}::BIGINT << ${ROW_BITS}) + ${row}`;

/** The two halves of `_at`. */
export const PIECE_OF_PLACE = `_at >> ${ROW_BITS}`;
export const ROW_OF_PLACE = `_at & ${2 ** ROW_BITS - 1}`;

/** The columns `_at` and `_side`, for rows that are numbered from 1 as they come. */
export const placedSql = (ordinal: string, side: number): string[] => [
  `${placeSql(ordinal, 'row_number() OVER ()')} AS _at`,
  `${side} AS _side`,
];
