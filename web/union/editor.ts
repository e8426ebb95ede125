import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { createContext, useEffect, useMemo, useState } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { go, href } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { BLANK, type Draft, definitionOf, draftOf, type Settings, withCard, withSettings } from './draft.ts';
import { DraftStore } from './draft-store.ts';
import { withMended } from './with-mended.ts';

export const storedDraft = new DraftStore();

/** Each call is one step to undo, unless it shares its `gesture` with the one before. */
export const edit = (change: (draft: Draft) => Draft, gesture?: unknown): void =>
  storedDraft.set(change(storedDraft.get()), gesture);

export const editSettings = (change: Settings): void => edit((draft) => withSettings(draft, change));

export const editJob = (change: (definition: Definition) => Definition): void =>
  edit((draft) => withMended(draft, change(definitionOf(draft))));

export function editSource(id: string, change: Source): void {
  edit((draft) => {
    const card = draft.cards.find((each) => each.id === id);
    return card ? withCard(draft, id, { source: { ...card.source, ...change } }) : draft;
  });
}

/** Puts another job on the canvas, after asking if a draft is there. */
export function openOnCanvas(definition: Definition): void {
  if (storedDraft.get().cards.length > 0 && !confirm('Discard the draft that is on the canvas?')) return;
  storedDraft.set(definition.sources || definition.query ? draftOf(definition) : BLANK);
  go(href(['union']));
}

const TYPING_MILLIS = 250;

/** The union as it stood at the last pause, so that the server is not asked after every key, nor while it is `held`. */
export function useDebounced(union: Definition | undefined, held = false): Definition | undefined {
  const text = JSON.stringify(union ?? null);
  const [debounced, setDebounced] = useState(text);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => setDebounced(text), TYPING_MILLIS);
    return () => clearTimeout(timer);
  }, [text, held]);
  return useMemo(() => JSON.parse(debounced) ?? undefined, [debounced]);
}

/** Selects a card, or the Union node, by its id. */
export const Select = createContext<(id: string) => void>(() => {});

export const usePlan = (union: Definition | undefined) =>
  useQuery({
    queryKey: ['plan', union],
    queryFn: union ? ({ signal }) => api().plan(union, signal) : skipToken,
    placeholderData: keepPreviousData,
  });
