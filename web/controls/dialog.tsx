import { type ReactNode, useId } from 'react';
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
  error?: Error | null;
  /** More buttons, at the start of the footer. */
  extra?: ReactNode;
  children: ReactNode;
}

function open(dialog: HTMLDialogElement | null): (() => void) | undefined {
  const opener = document.activeElement as HTMLElement | null;
  dialog?.showModal();
  dialog?.querySelector<HTMLElement>('.dialog-body :is(input, select)')?.focus();
  return () => queueMicrotask(() => opener?.focus());
}

export function Dialog({ title, action, onSubmit, onClose, busy, error, extra, children }: DialogProps) {
  const id = useId();
  return (
    <dialog ref={open} aria-labelledby={id} onClose={onClose}>
      <Form onSubmit={onSubmit}>
        <header>
          <h2 id={id}>{title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={onClose}>
            <Icon name="close" />
          </button>
        </header>
        <div className="dialog-body stack">{children}</div>
        <Problem error={error} />
        <footer>
          {extra}
          <span className="grow" />
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <ActionButton type="submit" className="primary" disabled={busy}>
            {action}
          </ActionButton>
        </footer>
      </Form>
    </dialog>
  );
}
