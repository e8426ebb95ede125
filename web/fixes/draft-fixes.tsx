import { type ReactNode, useMemo } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { useStored } from '../shell/stored.ts';
import { connectedCards, type Draft, definitionOf } from '../union/draft.ts';
import { edit, storedDraft } from '../union/editor.ts';
import { Fixing } from './fixer.ts';

/** The draft with another definition of the same sources, whose cards stay where they are. */
export function withMended(draft: Draft, { sources = [], ...settings }: Definition): Draft {
  const connected = connectedCards(draft);
  const cards = draft.cards.map((card) => ({ ...card, source: sources[connected.indexOf(card)] ?? card.source }));
  return { ...draft, cards, settings };
}

/** Lets the diagnostics within it change the draft. */
export function DraftFixes({ children }: { children: ReactNode }) {
  const draft = useStored(storedDraft);
  const fixer = useMemo(() => {
    const change = (mended: Definition) => edit((current) => withMended(current, mended));
    return { job: { definition: definitionOf(draft), change } };
  }, [draft]);
  return <Fixing value={fixer}>{children}</Fixing>;
}
