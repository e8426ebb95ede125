import { type ButtonHTMLAttributes, type MouseEvent, useEffect, useState } from 'react';

/** The longest pause within a double click, as desktops are set by default. */
const REST_MILLIS = 500;

let lastPressAt = Number.NEGATIVE_INFINITY;

interface ActionProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, 'onClick' | 'children'> {
  /** Left out for a button that submits its form. */
  onPress?(): void;
  /** Whether its work is under way. Unlike `disabled`, this keeps the keyboard's focus. */
  busy?: boolean | undefined;
  children: string;
}

/**
 * A button that changes something on the server. It rests after a press, after a change of its label, and when it
 * appears just after a press, so that no second press by key or finger repeats the action,
 * or starts the one that has taken its place.
 */
export function ActionButton({ onPress, busy, children: label, ...button }: ActionProps) {
  const comesAfterPress = performance.now() - lastPressAt < REST_MILLIS;
  const [readyAs, setReadyAs] = useState(comesAfterPress ? undefined : label);
  const resting = readyAs !== label;
  useEffect(() => {
    if (readyAs === label) return;
    const timer = setTimeout(() => setReadyAs(label), REST_MILLIS);
    return () => clearTimeout(timer);
  }, [label, readyAs]);

  function press(event: MouseEvent): void {
    if (resting || busy) {
      event.preventDefault();
      return;
    }
    lastPressAt = performance.now();
    setReadyAs(undefined);
    onPress?.();
  }

  return (
    <button type="button" {...button} aria-disabled={resting || busy} aria-busy={busy} onClick={press}>
      {label}
    </button>
  );
}
