import type { Example, Profile } from '../../cells/profile.ts';
import type { Interpretation } from '../../cells/reading.ts';
import type { ColumnType } from '../../types/column-type.ts';

/** Where an observation comes from: a source and its file, and the column's place in that file. */
export interface Provenance {
  source: string;
  file: string;
  at?: number | undefined;
  /** It speaks for rows that the target already holds. */
  published?: boolean | undefined;
}

export interface Cells extends Provenance, Interpretation {
  kind: 'cells';
  /** Its name in the file. */
  column?: string | undefined;
  profile: Profile;
}

/** What one file has to say about a column's type. */
export type Observation =
  | Cells
  /** `empty`: every value is null, so the type counts only if no other has a say. */
  | (Provenance & { kind: 'declared'; type: ColumnType; empty?: boolean | undefined })
  /** A type that an earlier run inferred from cells, or that of inline numbers. It widens as cells would. */
  | (Provenance & { kind: 'inferred'; type: ColumnType; whole?: number | undefined; isLiteral?: boolean | undefined });

/** Why a column that looked typed is text. */
export type Reason = { observation: Cells; example: Example } & (
  | { kind: 'value' }
  | { kind: 'earlier' }
  | { kind: 'rounded' }
  | { kind: 'doubt'; about: 'decimal' | 'dateFormat'; against?: Example | undefined }
);

/** The type that follows from all the observations of a column. */
export interface Resolution {
  type: ColumnType;
  /** It rests on cells alone, so that later cells may widen it. */
  inferred: boolean;
  reason?: Reason | undefined;
  /** It is the published type, or a wider one, which these cells do not all fit. */
  misfit?: Reason | undefined;
  /** A cell that fits it could still change it, so it cannot rest on the first rows alone. */
  open?: boolean | undefined;
  /** The declared types cannot be merged. */
  clash?: Observation[] | undefined;
  /** It holds objects or lists of JSON that no nested type can hold, so its values stay JSON. */
  untyped?: { observation: Cells; example: Example; why: 'mixed' | 'irregular' | 'deep' | 'empty' } | undefined;
  /** What a nested type is made of. Each name follows that of its column: `.city`, or `[]` for the items. */
  parts?: ResolvedColumn[] | undefined;
}

/** A column with its type, and the grounds for it. */
export interface ResolvedColumn {
  readonly name: string;
  readonly type: ColumnType;
  readonly observations: readonly Observation[];
  readonly resolution: Resolution;
  /** `types` names it, for all the sources that have it or for some. */
  readonly declaredFor?: 'all' | 'some' | undefined;
}
