import type { Edge, Node } from '@xyflow/react';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { nameSources } from '../../jobs/plan/source-names.ts';
import { count } from '../../jobs/wording.ts';
import { connectedCards, type Draft, nameOf } from './draft.ts';

export const UNION = 'union';

export type SourceNode = Node<{ name: string; origin: string; place: number }, 'source'>;
export type UnionNode = Node<{ operation: string; sources: number; conflicts: number }, 'union'>;
export type SourceEdge = Edge<{ name: string; shaping: string }, 'source'>;

export function originOf({ dataset, path, table, rows, sources = [] }: Source): string {
  return dataset ?? path ?? table ?? (rows ? count(rows.length, 'inline row') : count(sources.length, 'source'));
}

function shapingOf({ time, columns, exclude, where, summarize }: Source): string {
  const interval = time?.last === 'period' ? 'each period' : time?.last && `last ${time.last}`;
  const steps = [
    time && (interval ?? 'date range'),
    columns && count(columns.length, 'column'),
    exclude && `${exclude.length} left out`,
    where && 'filter',
    summarize && 'summary',
  ];
  return steps.filter(Boolean).join(' · ');
}

/** What the canvas draws. `selected` is the Union node's id or a card's. */
export function graphOf(draft: Draft, selected: string | undefined, conflicts: number) {
  const connected = connectedCards(draft);
  const names = nameSources(connected.map((card) => card.source));
  const called = (source: Source) => names.get(source) ?? nameOf(source);
  const operation = draft.settings.query === undefined ? (draft.settings.operation ?? 'union') : 'query';
  const union: UnionNode = {
    id: UNION,
    type: 'union',
    position: draft.unionAt,
    deletable: false,
    selected: selected === UNION,
    ariaLabel: 'Union node',
    data: { operation, sources: connected.length, conflicts },
  };
  const cards = draft.cards.map(
    (card): SourceNode => ({
      id: card.id,
      type: 'source',
      position: card.at,
      selected: selected === card.id,
      ariaLabel: `Source ${called(card.source)}`,
      data: { name: called(card.source), origin: originOf(card.source), place: connected.indexOf(card) },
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
