import { ReactFlowProvider } from '@xyflow/react';
import { useCallback, useEffect, useState } from 'react';
import { JobFileDialog } from '../controls/job-file-dialog.tsx';
import { DraftFixes } from '../fixes/draft-fixes.tsx';
import { Allowed } from '../shell/role.tsx';
import { useStored } from '../shell/stored.ts';
import { Canvas } from './canvas.tsx';
import { unfinishedIn } from './date-range.ts';
import { definitionOf, unionOf } from './draft.ts';
import { editJob, openOnCanvas, Select, storedDraft, useDebounced, usePlan } from './editor.ts';
import { Explorer } from './explorer.tsx';
import { UNION } from './graph.ts';
import { DefaultsGuard } from './mapping/defaults-guard.tsx';
import { SaveDialog } from './save-dialog.tsx';
import { SourcePanel } from './source-panel.tsx';
import { UndoButtons } from './undo-buttons.tsx';
import { UnionPanel } from './union-panel.tsx';
import { UploadDialog } from './upload-dialog.tsx';
import { type Chosen, chooseFiles } from './uploads.ts';

/** Files may be dropped anywhere. Beside a drop zone the browser would otherwise leave the page to show them. */
function useDroppedFiles(take: (files: File[]) => void): void {
  useEffect(() => {
    const mounted = new AbortController();
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (event.type === 'drop' && !document.querySelector('dialog[open]')) take([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'drop'] as const) window.addEventListener(type, handle, { signal: mounted.signal });
    return () => mounted.abort();
  }, [take]);
}

export function UnionPage() {
  const draft = useStored(storedDraft);
  const [selected, setSelected] = useState<string | undefined>(UNION);
  const [dialog, setDialog] = useState<'save' | 'yaml'>();
  const [chosen, setChosen] = useState<Chosen>({ files: [] });
  const setFiles = useCallback((files: File[]) => setChosen({ files }), []);
  const uploadInto = useCallback((into: string) => chooseFiles((files) => setChosen({ files, into })), []);
  useDroppedFiles(setFiles);
  const unfinished = unfinishedIn(draft);
  const union = useDebounced(unionOf(draft), unfinished !== undefined);
  const plan = usePlan(union);
  const card = draft.cards.find(({ id }) => id === selected);
  // A new card may get the id of one that was removed.
  if (selected !== undefined && selected !== UNION && !card) setSelected(UNION);
  const close = () => setDialog(undefined);
  return (
    <Select value={setSelected}>
      <DraftFixes onUpload={uploadInto}>
        <div className="union-page">
          {draft.settings.query === undefined && <Explorer onFiles={setFiles} />}
          <header className="tool-bar">
            <h1>Configure Union</h1>
            <span className="muted grow">
              {unfinished && unfinished.id !== selected ? (
                <button type="button" className="link" onClick={() => setSelected(unfinished.id)}>
                  Finish the time filter of {unfinished.name}
                </button>
              ) : (
                draft.opened && `Editing ${draft.opened}`
              )}
            </span>
            <UndoButtons />
            <button
              type="button"
              className="quiet"
              disabled={!union && draft.cards.length === 0}
              onClick={() => openOnCanvas({})}
            >
              Start over
            </button>
            <button type="button" onClick={() => setDialog('yaml')}>
              YAML
            </button>
            <Allowed to="editJobs">
              <button
                type="button"
                className="primary"
                disabled={!unionOf(draft) || unfinished !== undefined}
                title={unfinished?.words}
                onClick={() => setDialog('save')}
              >
                Save
              </button>
            </Allowed>
          </header>
          <div className="canvas">
            <ReactFlowProvider>
              <Canvas
                draft={draft}
                conflicts={(union && plan.data?.conflicts.length) ?? 0}
                selected={selected}
                onSelect={setSelected}
              />
            </ReactFlowProvider>
          </div>
          {card && <SourcePanel key={card.id} draft={draft} card={card} onClose={() => setSelected(UNION)} />}
          {union && selected !== undefined && <UnionPanel union={union} />}
          {chosen.files.length > 0 && <UploadDialog {...chosen} onClose={() => setFiles([])} />}
          {dialog === 'save' && (
            <DefaultsGuard draft={draft} onClose={close}>
              <SaveDialog draft={draft} onClose={close} />
            </DefaultsGuard>
          )}
          {dialog === 'yaml' && (
            <JobFileDialog
              definition={definitionOf(draft)}
              onApply={(edited) => editJob(() => edited)}
              onClose={close}
            />
          )}
        </div>
      </DraftFixes>
    </Select>
  );
}
