import type { Definition } from '../../jobs/definition/job-schema.ts';
import { Problem } from '../controls/states.tsx';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { Fixing } from '../fixes/fixer.ts';
import { unfinishedIn } from './date-range.ts';
import { type Card, type Draft, unionOf, withCard, withSettings } from './draft.ts';
import { edit, useDebounced, usePlan } from './editor.ts';

function Problems({ draft }: { draft: Draft }) {
  const union = useDebounced(unionOf(draft), unfinishedIn(draft) !== undefined);
  const plan = usePlan(union);
  return (
    <div className="panel-problems">
      <Problem error={plan.error} retry={plan.refetch} />
      <DiagnosticNotes tone="error" diagnostics={plan.data?.conflicts ?? []} />
    </div>
  );
}

/** What stands in the job's way, since the panel takes the mapping's place. A card that is not connected is judged alone. */
export function SourceProblems({ draft, card }: { draft: Draft; card: Card }) {
  if (card.connected) return <Problems draft={draft} />;
  const alone = { cards: [{ ...card, connected: true }], settings: { in: draft.settings.in } };
  const change = ({ sources: [source = card.source] = [], ...settings }: Definition) =>
    edit((current) => withSettings(withCard(current, card.id, { source }), settings));
  return (
    <Fixing value={{ job: { definition: { ...draft.settings, sources: [card.source] }, change } }}>
      <Problems draft={alone} />
    </Fixing>
  );
}
