import type { Edge, Node } from '@xyflow/react';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { nameSources } from '../../jobs/plan/source-names.ts';
import { count } from '../../jobs/wording.ts';
import { connectedCards, type Draft, nameOf, originOf, type Point } from './draft.ts';

export const UNION = 'union';

/** With more cards than this, each is one line high, so that all can be read at once. */
const MOST_ROOMY_CARDS = 4;
const ROW_HEIGHTS = { roomy: 80, crowded: 34 };
const UNION_LEFT = 520;
/** The Union node is this much higher than a card of one line. */
const UNION_OVERHANG = 24;

export type SourceNode = Node<{ name: string; origin: string; place: number; role: string | undefined }, 'source'>;
export type UnionNode = Node<{ operation: string; sources: number; conflicts: number }, 'union'>;
export type SourceEdge = Edge<{ name: string; shaping: string }, 'source'>;

function shapingOf({ files, sheet, time, columns, exclude, where, summarize }: Source): string {
  const interval = time?.last === 'period' ? 'each period' : time?.last && `last ${time.last}`;
  const steps = [
    files && 'some files',
    sheet === '*' ? 'every sheet' : sheet && `sheet ${sheet}`,
    time && (interval ?? 'date range'),
    columns && count(columns.length, 'column'),
    exclude && `${exclude.length} left out`,
    where && 'filter',
    summarize && 'summary',
  ];
  return steps.filter(Boolean).join(' · ');
}

/** What a source's place means, for the operations that depend on it. */
function roleOf(operation: string, place: number): string | undefined {
  if (place < 0) return undefined;
  if (operation.startsWith('except')) return place === 0 ? 'rows of' : 'minus';
  return operation === 'diff' ? ['before', 'after'][place] : undefined;
}

export const isCrowded = ({ cards }: Draft): boolean => cards.length > MOST_ROOMY_CARDS;
export const isTidy = ({ cards, unionAt }: Draft): boolean => !unionAt && cards.every(({ at }) => !at);

/** Forgets the places that were given by hand. */
export const tidied = (draft: Draft): Draft => ({
  ...draft,
  cards: draft.cards.map((card) => ({ ...card, at: undefined })),
  unionAt: undefined,
});

/** What was not put anywhere by hand: the cards in a column, in their order, and the Union node beside its middle. */
function layoutOf(draft: Draft): { row: number; unionAt: Point } {
  const row = isCrowded(draft) ? ROW_HEIGHTS.crowded : ROW_HEIGHTS.roomy;
  const middle = (Math.max(0, draft.cards.length - 1) * row) / 2;
  return { row, unionAt: { x: UNION_LEFT, y: isCrowded(draft) ? middle - UNION_OVERHANG / 2 : middle } };
}

/** What the canvas draws. `selected` is the Union node's id or a card's. */
export function graphOf(draft: Draft, selected: string | undefined, conflicts: number) {
  const connected = connectedCards(draft);
  const names = nameSources(connected.map((card) => card.source));
  const called = (source: Source) => names.get(source) ?? nameOf(source);
  const operation = draft.settings.query === undefined ? (draft.settings.operation ?? 'union') : 'query';
  const { row, unionAt } = layoutOf(draft);
  const union: UnionNode = {
    id: UNION,
    type: 'union',
    position: draft.unionAt ?? unionAt,
    selected: selected === UNION,
    ariaLabel: 'Union node',
    data: { operation, sources: connected.length, conflicts },
  };
  const cards = draft.cards.map(
    (card, index): SourceNode => ({
      id: card.id,
      type: 'source',
      position: card.at ?? { x: 0, y: index * row },
      selected: selected === card.id,
      ariaLabel: `Source ${called(card.source)}`,
      data: {
        name: called(card.source),
        origin: originOf(card.source),
        place: connected.indexOf(card),
        role: roleOf(operation, connected.indexOf(card)),
      },
    }),
  );
  const edges = connected.map(
    ({ id, source }): SourceEdge => ({
      id,
      type: 'source',
      source: id,
      target: UNION,
      focusable: false,
      className: selected === id ? 'chosen' : undefined,
      data: { name: called(source), shaping: shapingOf(source) },
    }),
  );
  return { nodes: [...cards, union], edges };
}
