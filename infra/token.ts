import { randomBytes } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from './settings.ts';

export async function findToken({ token, home }: Settings): Promise<string | undefined> {
  return token ?? (await readFile(join(home, 'token'), 'utf8').catch(() => '')).trim().split('\n').find(Boolean);
}

/** The server's own token: the one that is set, or else one that is generated into the home folder on first use. */
export async function ensureToken(settings: Settings): Promise<string> {
  const found = await findToken(settings);
  if (found) return found;
  const token = randomBytes(32).toString('base64url');
  const draft = join(settings.home, `token-${process.pid}`);
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  await writeFile(draft, `${token}\n`, { mode: 0o600 });
  // Of two servers that start at once, one wins and the other takes its token.
  await link(draft, join(settings.home, 'token')).catch((error) =>
    error.code === 'EEXIST' ? undefined : Promise.reject(error),
  );
  await rm(draft);
  return (await findToken(settings)) ?? token;
}

export const signInLink = (url: string, pass: string): string => `${url.replace(/\/$/, '')}/#pass=${pass}`;
