import { useEffect, useSyncExternalStore } from 'react';
import { Icon } from '../controls/icon.tsx';
import { isTextField } from './draft-store.ts';
import { storedDraft } from './editor.ts';

/** A text field has an undo of its own, and a dialog hides the draft. */
function onKeyDown(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !['z', 'y'].includes(key)) return;
  if (isTextField(event.target) || document.querySelector('dialog[open]')) return;
  event.preventDefault();
  if (key === 'y' || event.shiftKey) storedDraft.redo();
  else storedDraft.undo();
}

export function UndoButtons() {
  const { past, future } = useSyncExternalStore(storedDraft.subscribe, storedDraft.history);
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
  // A button that is disabled would lose the focus at the last step.
  return (
    <div className="undo" data-repeats>
      <button
        type="button"
        className="quiet"
        aria-label="Undo"
        title="Undo (Ctrl+Z or ⌘Z)"
        aria-disabled={past.length === 0}
        onClick={storedDraft.undo}
      >
        <Icon name="undo" />
      </button>
      <button
        type="button"
        className="quiet"
        aria-label="Redo"
        title="Redo (Ctrl+Shift+Z or ⇧⌘Z)"
        aria-disabled={future.length === 0}
        onClick={storedDraft.redo}
      >
        <Icon name="redo" />
      </button>
    </div>
  );
}
