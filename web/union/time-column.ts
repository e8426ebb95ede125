import type { Time } from './date-range.ts';
import { type Card, withEntry } from './draft.ts';

export interface Column {
  name: string;
  type: string;
}

export const holdsTimes = ({ type }: Column): boolean => /^(date|timestamp)/.test(type);

/**
 * The card with this time filter. A column of text is read as dates for as long as the filter uses it.
 * `columns` are the source's, with the types that it declares.
 */
export function withTime(card: Card, time: Time | undefined, columns: Column[]): Card {
  const { source, typedForTime } = card;
  if (time?.column === source.time?.column) return { ...card, source: { ...source, time } };
  const types = typedForTime === undefined ? source.types : withEntry(source.types, typedForTime, undefined);
  const text = columns.find(({ name, type }) => name === time?.column && type === 'text');
  return {
    ...card,
    typedForTime: text?.name,
    source: { ...source, time, types: text ? withEntry(types, text.name, 'date') : types },
  };
}
