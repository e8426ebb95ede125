import { setMaxListeners } from 'node:events';
import { UnionyardError } from '../jobs/errors.ts';

/** As a shell reports them: 128 and the signal's number. */
export const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
type Signal = keyof typeof EXIT_CODES;

export class Interrupted extends UnionyardError {
  readonly signal: Signal;

  constructor(signal: Signal) {
    super('cancelled', 'Interrupted; nothing was published.');
    this.signal = signal;
  }
}

let interruption: AbortController | undefined;

/** Aborted by the first Ctrl-C or SIGTERM, so that the command can clean up. A second one ends the process at once. */
export function interruptSignal(): AbortSignal {
  if (interruption) return interruption.signal;
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      if (controller.signal.aborted && signal === 'SIGINT') process.exit(EXIT_CODES.SIGINT);
      controller.abort(new Interrupted(signal));
    });
  }
  setMaxListeners(0, controller.signal);
  interruption = controller;
  return controller.signal;
}

export const wasInterrupted = (): Interrupted | undefined => interruption?.signal.reason;
