import { execFile } from 'node:child_process';
import { hostname } from 'node:os';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Scope } from '../../jobs/records/deployment.ts';

const MOST_CLONES_OF_CLONES = 10;
/** `git@host:path`, which git takes for SSH. */
const SHORT_SSH = /^(?:[^/@]+@)?([^/:]+):(?!\/\/)\/?(.*)$/;

/** What git prints, or nothing if it fails or is not installed. It only ever reads the disk. */
async function git(folder: string, ...args: string[]): Promise<string | undefined> {
  const answer = await promisify(execFile)('git', ['-C', folder, ...args]).catch(() => undefined);
  return answer?.stdout.trim() || undefined;
}

/** The same over SSH and HTTPS, and without the user and password that a pipeline's address holds. */
function remoteName(address: string): string | undefined {
  const url = address.replace(SHORT_SSH, 'ssh://$1/$2');
  if (!URL.canParse(url) || url.startsWith('file:')) return undefined;
  const { hostname: host, pathname } = new URL(url);
  return host.toLowerCase() + pathname.replace(/(\.git)?\/*$/, '');
}

/** What all clones of a repository have in common: the remote that they come from, or else the first commit. */
async function repositoryName(folder: string, hops = 0): Promise<string | undefined> {
  const origin = await git(folder, 'config', '--get', 'remote.origin.url');
  const remote = origin && remoteName(origin);
  if (remote) return remote;
  if (origin && hops < MOST_CLONES_OF_CLONES) {
    const source = origin.startsWith('file:') ? fileURLToPath(origin) : resolve(folder, origin);
    const name = await repositoryName(source, hops + 1);
    if (name) return name;
  }
  const first = await git(folder, 'rev-list', '--first-parent', '--max-parents=0', 'HEAD');
  return first && `repository ${first.slice(0, 12)}`;
}

/** Where a path lies, in words that are the same in every clone. Both are real paths, and `folder` is or holds `path`. */
export async function scopeOf(path: string, folder: string): Promise<Scope> {
  const top = await git(folder, 'rev-parse', '--show-toplevel');
  const set = top && (await repositoryName(top));
  return top && set ? { set, path: relative(top, path) } : { set: `machine ${hostname()}`, path };
}
