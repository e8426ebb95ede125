import { use } from 'react';
import { advisedKeys, advisesOnCsv, type Diagnostic } from '../../jobs/diagnostics.ts';
import { Note } from '../controls/states.tsx';
import { connectedCards, rejectsFor, withFix, withSettings } from './draft.ts';
import { edit, Select, storedDraft } from './editor.ts';

export type Toned = Diagnostic & { tone: 'error' | 'notice' };

/** A conflict or a notice, with a button for each way to settle it. */
export function FindingNote({ tone, ...finding }: Toned) {
  const { message, file, fix } = finding;
  const select = use(Select);
  const draft = storedDraft.get();
  const card = connectedCards(draft).find(({ source }) => file?.includes(source.path ?? `${source.dataset}/`));
  const button = (label: string, act: () => void) => (
    <button type="button" className="small" onClick={act}>
      {label}
    </button>
  );
  const fixing = (label: string) =>
    fix && fix.kind !== 'set' && button(label, () => edit((current) => withFix(current, fix)));
  const actions = (
    <>
      {fix?.kind === 'keepCommon' && fixing('Keep only shared columns')}
      {fix?.kind === 'type' && fixing(`${fix.type === 'text' ? 'Keep' : 'Read'} as ${fix.type}`)}
      {fix?.kind === 'rename' &&
        draft.settings.query === undefined &&
        fixing(`${fix.source ? 'Merge into' : 'Rename to'} ${fix.to}`)}
      {card && advisesOnCsv(finding) && button('Reading options', () => select(card.id))}
      {advisedKeys(finding).includes('errorsInto') &&
        button('Set bad rows aside', () =>
          edit((current) => withSettings(current, { errorsInto: rejectsFor(current) })),
        )}
    </>
  );
  return (
    <Note tone={tone} action={actions}>
      {message}
    </Note>
  );
}
