import { type Diagnostic, messagesOf } from './diagnostics.ts';

/** What each kind of failure means for a retry, an HTTP answer and the exit code. */
const KINDS = {
  usage: { retry: false, http: 400, exit: 2 },
  invalid_job: { retry: false, http: 400, exit: 1 },
  conflict: { retry: false, http: 422, exit: 1 },
  bad_data: { retry: false, http: 422, exit: 1 },
  check_failed: { retry: false, http: 422, exit: 1 },
  not_found: { retry: false, http: 404, exit: 1 },
  refused: { retry: false, http: 409, exit: 1 },
  forbidden: { retry: false, http: 403, exit: 1 },
  unauthorized: { retry: false, http: 401, exit: 1 },
  limit: { retry: false, http: 413, exit: 1 },
  misconfigured: { retry: false, http: 500, exit: 1 },
  unavailable: { retry: true, http: 503, exit: 1 },
  input_changed: { retry: true, http: 409, exit: 1 },
  /** A value or a cut contradicts what the plan guessed from the heads of the files. The run plans again. */
  wrong_guess: { retry: false, http: 500, exit: 1 },
  /** Another run took the version that this plan was made for. The run plans again. */
  overtaken: { retry: true, http: 409, exit: 1 },
  /** The target already holds the result of a later time. The run ends as skipped. */
  superseded: { retry: false, http: 409, exit: 1 },
  /** No file came for the run's window. The run ends as skipped, and the window stays missing. */
  no_input: { retry: false, http: 409, exit: 1 },
  /** This process no longer answers for the run; another one carries it on. */
  handed_over: { retry: true, http: 503, exit: 1 },
  cancelled: { retry: false, http: 409, exit: 1 },
  timed_out: { retry: false, http: 504, exit: 1 },
  task_crashed: { retry: false, http: 500, exit: 1 },
  unbalanced: { retry: false, http: 500, exit: 1 },
  internal: { retry: false, http: 500, exit: 1 },
} as const;

export type ErrorCode = keyof typeof KINDS;

export interface Failure {
  code: string;
  message: string;
  diagnostics?: Diagnostic[] | undefined;
}

const MOST_LINES = 20;

function summaryOf(diagnostics: Diagnostic[]): string {
  const lines = messagesOf(diagnostics.slice(0, MOST_LINES));
  if (diagnostics.length > MOST_LINES) lines.push(`And ${diagnostics.length - MOST_LINES} more.`);
  return lines.join('\n');
}

export class UnionyardError extends Error {
  override readonly name = 'UnionyardError';
  readonly code: ErrorCode;
  diagnostics: Diagnostic[];

  /** A bare message becomes one diagnostic, with the error's own code. */
  constructor(code: ErrorCode, said: string | Diagnostic | Diagnostic[], options?: { cause?: unknown }) {
    const diagnostics = typeof said === 'string' ? [{ code, message: said }] : [said].flat();
    super(summaryOf(diagnostics), options);
    this.code = code;
    this.diagnostics = diagnostics;
  }

  get handling(): { retry: boolean; http: number; exit: number } {
    return KINDS[this.code];
  }

  toJSON(): Failure {
    return { code: this.code, message: this.message, diagnostics: this.diagnostics };
  }
}

export function fromFailure({ code, message, diagnostics }: Failure): UnionyardError {
  return new UnionyardError(Object.hasOwn(KINDS, code) ? (code as ErrorCode) : 'internal', diagnostics ?? message);
}

/** A failure as users get it in JSON. */
export function failureReport({ code, message, diagnostics = [{ code, message }] }: Failure) {
  return { error: { code, message }, diagnostics };
}

const FULL_DISK_CODES = ['ENOSPC', 'EDQUOT'];
const SET_UP_CODES = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EISDIR', 'EXDEV', 'EADDRINUSE'];

/**
 * DuckDB and Redis give no code, only a message, and its middle can hold a user's cell or file name. So it must both
 * start as a failed write does and end with the system's reason. DuckDB wraps that of a background write in JSON.
 */
const FULL_DISK_MESSAGE =
  /^(MISCONF|(IO|TransactionContext|FATAL) Error:) .*: (No space left on device|Dis[ck] quota exceeded)(","errno":"\d+"\})?$/;

const systemCodeOf = (error: unknown): string => String((error as { code?: unknown } | null | undefined)?.code);

export const isFullDisk = (error: unknown): boolean =>
  FULL_DISK_CODES.includes(systemCodeOf(error)) || (error instanceof Error && FULL_DISK_MESSAGE.test(error.message));

export function explain(cause: unknown): UnionyardError {
  if (cause instanceof UnionyardError) return cause;
  const message = cause instanceof Error ? cause.message : String(cause);
  if (isFullDisk(cause)) {
    const advice = 'Free some space in the store or in UNIONYARD_SCRATCH.';
    return new UnionyardError('unavailable', `A disk is full (${message}). ${advice}`, { cause });
  }
  const code = SET_UP_CODES.includes(systemCodeOf(cause)) ? 'misconfigured' : 'internal';
  return new UnionyardError(code, message, { cause });
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is UnionyardError {
  return error instanceof UnionyardError && codes.includes(error.code);
}

/** Checks one item after another, and goes on after a refusal, so that all refusals are reported at once. */
export async function checkEach<T, R>(items: readonly T[], check: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const refusals: UnionyardError[] = [];
  for (const item of items) {
    try {
      results.push(await check(item));
    } catch (error) {
      if (!(error instanceof UnionyardError) || error.handling.retry || error.code === 'cancelled') throw error;
      refusals.push(error);
    }
  }
  if (!refusals[0]) return results;
  throw new UnionyardError(
    refusals[0].code,
    refusals.flatMap(({ diagnostics }) => diagnostics),
  );
}

/** For a lookup that the surrounding code guarantees. */
export function must<T>(value: T | null | undefined): T {
  if (value === undefined || value === null) throw new UnionyardError('internal', 'An expected value is missing.');
  return value;
}
