import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { nameSources } from '../../jobs/plan/source-names.ts';
import { count } from '../../jobs/wording.ts';
import { rejectsDatasetOf } from '../fixes/offers.ts';

export interface Point {
  x: number;
  y: number;
}

/** A source on the canvas. It is part of the job once it is connected. */
export interface Card {
  id: string;
  source: Source;
  connected: boolean;
  /** It was disconnected, and gets its place among the sources back. */
  keepsPlace?: boolean | undefined;
  /** Where it was put by hand. */
  at?: Point | undefined;
  /** The column of text that has a type only so that the time filter can use it. */
  typedForTime?: string | undefined;
}

export type Settings = Omit<Definition, 'sources'>;

/** A job in the making. Sources and settings are kept whole, so that what the canvas cannot show is not lost. */
export interface Draft {
  /** Connected cards are in source order. */
  cards: Card[];
  settings: Settings;
  unionAt?: Point | undefined;
  /** The name of the recurring job that it was opened from. */
  opened?: string | undefined;
  /** That job's definition as it was then, in JSON. */
  seen?: string | undefined;
}

export const BLANK: Draft = { cards: [], settings: {} };

export function draftOf(definition: Definition): Draft {
  const { sources = [], ...settings } = definition;
  return {
    cards: sources.map((source, at) => ({ id: `${at}`, source, connected: true })),
    settings,
    opened: settings.schedule && settings.name,
    seen: settings.schedule && JSON.stringify(definition),
  };
}

export const connectedCards = ({ cards }: Draft): Card[] => cards.filter((card) => card.connected);

export function definitionOf(draft: Draft): Definition {
  const { name, ...rest } = draft.settings;
  const sources = rest.query === undefined ? connectedCards(draft).map((card) => card.source) : undefined;
  return { name, sources, ...rest };
}

/** The part of the job that decides its columns and rows, or nothing while it has no source. */
export function unionOf(draft: Draft): Definition | undefined {
  const { name, target, schedule, expect, checks, parallelism, cores, ...union } = definitionOf(draft);
  if (union.sources?.length === 0) return undefined;
  if (target?.mode !== 'merge' || union.operation === 'latest') return union;
  // The key of a merge belongs to its target.
  return { ...union, key: union.operation === 'diff' ? union.key : undefined, latestBy: undefined };
}

/** The workspace that a job's datasets go to, unless its author says otherwise. */
export const workspaceOf = (draft: Draft): string => connectedCards(draft)[0]?.source.dataset?.split('/')[0] ?? 'main';

export const rejectsFor = (draft: Draft): string => rejectsDatasetOf(definitionOf(draft));

export const nameOf = (source: Source): string => nameSources([source]).get(source) ?? 'nested union';

export function originOf({ dataset, path, table, rows, sources = [] }: Source): string {
  return dataset ?? path ?? table ?? (rows ? count(rows.length, 'inline row') : count(sources.length, 'source'));
}

/** Adds a card under the first of these names that is free. Without a place on the canvas, it is connected at once. */
export function withSource(draft: Draft, source: Source, names: string[], at?: Point): Draft {
  const { cards } = draft;
  const taken = new Set(cards.map((card) => nameOf(card.source)));
  const numbered = Array.from({ length: cards.length + 1 }, (_, index) => `${names[0]}-${index + 2}`);
  const name = [...names, ...numbered].find((each) => !taken.has(each));
  const card = {
    id: `${Math.max(-1, ...cards.map(({ id }) => Number(id))) + 1}`,
    source: name === nameOf(source) ? source : { ...source, name },
    connected: at === undefined,
    at,
  };
  return { ...draft, cards: [...cards, card] };
}

/** What a source for this dataset could be called, the best first. */
export function namesFor(dataset: string): string[] {
  const [, collection, own = ''] = dataset.split('/');
  return [own, `${collection}-${own}`];
}

export const withDataset = (draft: Draft, dataset: string, at?: Point): Draft =>
  withSource(draft, { dataset }, namesFor(dataset), at);

export const withCard = (draft: Draft, id: string, change: Partial<Card>): Draft => ({
  ...draft,
  cards: draft.cards.map((card) => (card.id === id ? { ...card, ...change } : card)),
});

export const withoutCard = (draft: Draft, id: string): Draft => ({
  ...draft,
  cards: draft.cards.filter((card) => card.id !== id),
});

/** A card that was never connected becomes the last source. The order decides what Except and Diff give. */
export function withConnection(draft: Draft, id: string): Draft {
  const card = draft.cards.find((each) => each.id === id);
  if (!card || card.connected) return draft;
  if (card.keepsPlace) return withCard(draft, id, { connected: true });
  return { ...draft, cards: [...withoutCard(draft, id).cards, { ...card, connected: true }] };
}

export const withoutConnection = (draft: Draft, id: string): Draft =>
  withCard(draft, id, { connected: false, keepsPlace: true });

/** Moves a connected card to this place among the sources, counted from 0. */
export function withOrder(draft: Draft, card: Card, place: number): Draft {
  const displaced = connectedCards(draft)[place];
  if (!displaced) return draft;
  return { ...draft, cards: withoutCard(draft, card.id).cards.toSpliced(draft.cards.indexOf(displaced), 0, card) };
}

export const withSettings = (draft: Draft, change: Settings): Draft => ({
  ...draft,
  settings: { ...draft.settings, ...change },
});

/** The record with one key set or, for `undefined`, removed. An empty record is left out of the job. */
export function withEntry<T>(record: Record<string, T> | undefined, key: string, value: T | undefined) {
  const entries = Object.entries({ ...record, [key]: value }).filter(([, each]) => each !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as Record<string, T>) : undefined;
}
