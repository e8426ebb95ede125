import { type KeyboardEvent, type ReactNode, useId } from 'react';
import { ActionButton } from './action-button.tsx';
import { Form } from './form.tsx';
import { Icon } from './icon.tsx';
import { Problem } from './states.tsx';

interface DialogProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  onSubmit(): void;
  onClose(): void;
  busy?: boolean;
  disabled?: boolean;
  /** It holds work that closing would lose, so Escape and the cross ask first. */
  unsaved?: boolean;
  /** Of a dialog with several steps. When it changes, the focus goes to the new step's first field. */
  step?: string;
  /** Warnings, which stay in sight however far the fields are scrolled. */
  notes?: ReactNode;
  error?: Error | null;
  /** More buttons, at the start of the footer. */
  extra?: ReactNode;
  children: ReactNode;
}

function focusFirstField(within: HTMLElement | null): void {
  const marked = within?.querySelector<HTMLElement>('[data-first]');
  (marked ?? within?.querySelector<HTMLElement>('.dialog-body :is(input, select)'))?.focus();
}

function open(dialog: HTMLDialogElement | null): (() => void) | undefined {
  const opener = document.activeElement as HTMLElement | null;
  dialog?.showModal();
  focusFirstField(dialog);
  return () => queueMicrotask(() => opener?.focus());
}

export function Dialog(props: DialogProps) {
  const { title, action, onSubmit, onClose, busy, disabled, unsaved, step, notes, error, extra, children } = props;
  const id = useId();

  function dismiss(): void {
    if (!unsaved || confirm('Discard your changes?')) onClose();
  }

  // A browser lets a page refuse the `cancel` event only once in a row.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || !unsaved) return;
    event.preventDefault();
    dismiss();
  }

  return (
    <dialog ref={open} aria-labelledby={id} onClose={onClose} onKeyDown={onKeyDown}>
      <Form onSubmit={onSubmit}>
        <header>
          <h2 id={id}>{title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={dismiss}>
            <Icon name="close" />
          </button>
        </header>
        <div key={step} ref={focusFirstField} className="dialog-body stack">
          {children}
        </div>
        {notes && (
          <div className="dialog-notes" aria-live="polite">
            {notes}
          </div>
        )}
        <Problem error={error} />
        <footer>
          {extra}
          <span className="grow" />
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <ActionButton type="submit" className="primary" busy={busy} disabled={disabled}>
            {action}
          </ActionButton>
        </footer>
      </Form>
    </dialog>
  );
}
