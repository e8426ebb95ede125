import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { byText } from '../../jobs/collections.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Scope } from '../../jobs/records/deployment.ts';
import { scopeOf } from './scope.ts';

const JOB_FILE = /\.(ya?ml|json)$/i;

export interface JobFiles {
  scope: Scope;
  /** Each with its path from here, and its path within the set. */
  files: { local: string; inSet: string }[];
}

async function jobFilesBelow(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await jobFilesBelow(path)));
    else if (JOB_FILE.test(entry.name)) files.push(path);
  }
  return files.sort(byText);
}

/** The job files that a path stands for. A set that is given by name is always applied whole. */
export async function findJobFiles(path: string, set: string | undefined): Promise<JobFiles> {
  const real = await realpath(path).catch((cause) => {
    throw new UnionyardError('not_found', `There is no file or folder ${path}.`, { cause });
  });
  const isFolder = (await stat(real)).isDirectory();
  const locals = isFolder ? await jobFilesBelow(path) : [path];
  if (set !== undefined)
    return { scope: { set, path: '' }, files: locals.map((local) => ({ local, inSet: relative('.', local) })) };
  const scope = await scopeOf(real, isFolder ? real : dirname(real));
  return { scope, files: locals.map((local) => ({ local, inSet: join(scope.path, relative(path, local)) })) };
}
