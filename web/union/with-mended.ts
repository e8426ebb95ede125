import type { Definition } from '../../jobs/definition/job-schema.ts';
import { type Card, connectedCards, type Draft, originOf } from './draft.ts';

/** The draft with another definition. A source that it had keeps its card, and loose cards stay. */
export function withMended(draft: Draft, { sources = [], ...settings }: Definition): Draft {
  const unclaimed = new Set(connectedCards(draft));
  let nextId = Math.max(-1, ...draft.cards.map(({ id }) => Number(id))) + 1;
  const connected = sources.map((source): Card => {
    const card = [...unclaimed].find((each) => originOf(each.source) === originOf(source));
    if (!card) return { id: `${nextId++}`, source, connected: true };
    unclaimed.delete(card);
    return { ...card, source };
  });
  // A card that was disconnected keeps its place among the others.
  const inPlace = draft.cards.flatMap((card) => (card.connected ? connected.splice(0, 1) : card));
  return { ...draft, cards: [...inPlace, ...connected], settings };
}
