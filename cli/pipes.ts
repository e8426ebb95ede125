import { createReadStream, constants as modes, openSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { DATA_FILE } from '../infra/catalog/import-file.ts';
import { sweepScratch, withScratch } from '../infra/scratch.ts';
import { writeLocal } from '../infra/store/local-file.ts';
import { absolute, nameOf } from '../infra/store/location.ts';
import { unique } from '../jobs/collections.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { extensionFor } from '../worker/formats/extension.ts';
import { DESCRIPTOR, isNamedPipe } from '../worker/sources/pipe-paths.ts';
import { interruptSignal } from './interrupt.ts';

/** What came through a pipe, saved as a file: a run reads an input more than once, and not only from its start. */
export interface SavedPipe {
  /** Its name suits its content. */
  location: string;
  /** What messages and `fileColumn` call it. */
  label: string;
}

const STANDARD_INPUT = ['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'];

const isStandardInput = (input: string) => STANDARD_INPUT.includes(input);

async function isPipe(input: string): Promise<boolean> {
  return isStandardInput(input) || (await isNamedPipe(absolute(input)));
}

/** Lends `work` the pipes among these inputs, by the names that they were given under, each read to its end. */
export async function withSavedPipes<T>(
  inputs: string[],
  scratch: string,
  work: (pipes: Map<string, SavedPipe>) => Promise<T>,
): Promise<T> {
  const arePipes = await Promise.all(inputs.map(isPipe));
  const pipes = inputs.filter((_, at) => arePipes[at]);
  if (pipes.length === 0) return work(new Map());
  const streams = pipes.map((input) => (isStandardInput(input) ? '-' : absolute(input)));
  if (unique(streams).length < streams.length)
    throw new UnionyardError('usage', 'A pipe can be read only once, so name each one once.');

  return withScratch(scratch, async (folder) => {
    await sweepScratch(scratch);
    const failure = new AbortController();
    const signal = AbortSignal.any([interruptSignal(), failure.signal]);
    // All at once, since one program may be writing to several.
    const saving = pipes.map(async (input, at) => [input, await save(input, join(folder, `${at}`), signal)] as const);
    const saved = await Promise.all(saving).catch((error) => {
      failure.abort(error);
      throw signal.reason;
    });
    return work(new Map(saved));
  });
}

function streamOf(input: string): Readable {
  if (isStandardInput(input)) return process.stdin;
  // Elsewhere a socket may miss the end of a named pipe.
  if (process.platform !== 'linux') return createReadStream(absolute(input));
  // A file stream would hold one of Node's four threads while the pipe is silent, and Ctrl-C could not end that.
  return new Socket({ fd: openSync(absolute(input), modes.O_RDONLY | modes.O_NONBLOCK), writable: false });
}

function namesOf(input: string): { name: string; label: string } {
  if (isStandardInput(input)) return { name: 'stdin', label: 'standard input' };
  const name = nameOf(absolute(input));
  return { name: DESCRIPTOR.test(input) ? `pipe-${name}` : name, label: input };
}

async function save(input: string, folder: string, signal: AbortSignal): Promise<SavedPipe> {
  const { name, label } = namesOf(input);
  const draft = join(folder, name);
  await mkdir(folder);
  await writeLocal(draft, addAbortSignal(signal, streamOf(input)));
  if (DATA_FILE.test(name)) return { location: draft, label };
  const location = draft + (await extensionFor(draft));
  await rename(draft, location);
  return { location, label };
}
