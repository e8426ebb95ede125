/** A line or a row as strings, for the few that are looked at one by one. */
export interface CellRecord {
  /** Null for an empty cell. */
  cells: (string | null)[];
  text: string;
  line: number;
}

export const isFilled = (cell: string | null | undefined): cell is string => Boolean(cell && /[^ \t]/.test(cell));

/** An empty line, or one of spaces and bare delimiters. It holds no value. */
export const isBlank = ({ cells }: CellRecord): boolean => !cells.some(isFilled);
