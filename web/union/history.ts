const MOST_STEPS = 200;

/** A value with its earlier and its undone states. */
export interface History<T> {
  past: T[];
  present: T;
  future: T[];
  /** What made the last step, such as one drag or the typing in one field. Its further changes join that step. */
  gesture?: unknown;
}

export const historyOf = <T>(present: T): History<T> => ({ past: [], present, future: [] });

export function withStep<T>(history: History<T>, next: T, gesture?: unknown): History<T> {
  const { past, present } = history;
  if (JSON.stringify(next) === JSON.stringify(present)) return history;
  const joinsLast = gesture !== undefined && gesture === history.gesture;
  return { past: joinsLast ? past : [...past, present].slice(-MOST_STEPS), present: next, future: [], gesture };
}

export function undone<T>(history: History<T>): History<T> {
  const { past, present, future } = history;
  const earlier = past.at(-1);
  return earlier === undefined ? history : { past: past.slice(0, -1), present: earlier, future: [present, ...future] };
}

export function redone<T>(history: History<T>): History<T> {
  const [later, ...future] = history.future;
  return later === undefined ? history : { past: [...history.past, history.present], present: later, future };
}
