import { CommanderError } from '@commander-js/extra-typings';
import { explain, failureReport } from '../jobs/errors.ts';
import { EXIT_CODES, wasInterrupted } from './interrupt.ts';
import { buildProgram } from './program/program.ts';
import { printJson, tell } from './terminal/output.ts';

export async function main(argv: string[]): Promise<void> {
  // A reader that has had enough, such as `head`, is no fault.
  for (const stream of [process.stdout, process.stderr])
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') process.exit(1);
    });
  try {
    await buildProgram().parseAsync(argv);
  } catch (cause) {
    if (cause instanceof CommanderError) process.exitCode = cause.exitCode === 0 ? 0 : 2;
    else process.exitCode = fail(cause, argv.includes('--json'));
  }
}

function fail(cause: unknown, json: boolean): number {
  if ((cause as NodeJS.ErrnoException).code === 'EPIPE') return 0;
  const error = explain(cause);
  if (json && !('printed' in error)) printJson(failureReport(error));
  tell(error.message, 'error');
  if (process.env.UNIONYARD_LOG_LEVEL === 'debug') tell(String(((error.cause ?? error) as Error).stack));
  const interrupted = wasInterrupted();
  return interrupted ? EXIT_CODES[interrupted.signal] : error.handling.exit;
}
