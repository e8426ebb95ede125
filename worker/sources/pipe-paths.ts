import { stat } from 'node:fs/promises';
import { isRemote, nameOf } from '../../infra/store/location.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { CheckReach } from './reach.ts';

/** A shell's `<(...)` is one of these. Each means another thing in every process. */
export const DESCRIPTOR = /^\/(dev\/stdin|dev\/fd\/\d+|proc\/self\/fd\/\d+)$/;

export async function isNamedPipe(location: string): Promise<boolean> {
  const stats = isRemote(location) ? undefined : await stat(location).catch(() => undefined);
  return stats?.isFIFO() ?? false;
}

/** `guard` sees a named pipe before it is called one. For a job that its author runs, a descriptor may be a plain file. */
export async function refusePipe(path: string, guard: CheckReach, isSubmitted: boolean): Promise<void> {
  // In a job, `-` has been taken for a name in the job's folder.
  if (!isRemote(path) && nameOf(path) === '-' && (isSubmitted || !(await stat(path).catch(() => undefined))))
    throw pipeInJob('"-" is standard input');
  if (isSubmitted && DESCRIPTOR.test(path)) throw pipeInJob(`${path} is a pipe`);
  if (!(await isNamedPipe(path))) return;
  await guard(path);
  throw pipeInJob(`${path} is a pipe`);
}

function pipeInJob(what: string): UnionyardError {
  const words = `${what}, which a job cannot read: it may be run again, or by a server. Put the rows into a dataset with "unionyard datasets import", or read them with "unionyard union".`;
  return new UnionyardError('refused', diagnostic('pipe_in_job', words));
}
