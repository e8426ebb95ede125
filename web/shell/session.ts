import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { Client } from '../../jobs/client.ts';
import { hasCode } from '../../jobs/errors.ts';
import { Stored } from './stored.ts';

/** The browser keeps a pass that expires, never the token. It is sent as a header, so no other site can use it. */
export const session = new Stored<{ pass?: string; problem?: string }>('session', {});

export const clientWith = (token: string) => new Client({ url: new URL('.', location.href).href, token });

export const api = (): Client => clientWith(session.get().pass ?? '');

export function signOut(problem?: string): void {
  session.set({ problem });
}

export async function signIn(secret: string): Promise<void> {
  session.set(await clientWith(encodeURI(secret.trim().replace(/^.*#pass=/, ''))).session());
}

export async function takePassFromLink(): Promise<void> {
  const link = location.hash;
  if (!link.startsWith('#pass=')) return;
  history.replaceState(null, '', location.pathname);
  await signIn(link).catch((error) => {
    if (!session.get().pass) signOut(hasCode(error, 'unauthorized') ? 'That link has expired.' : error.message);
  });
}

export function onError(error: unknown): void {
  if (hasCode(error, 'unauthorized') && session.get().pass)
    signOut('Your session has ended. It has expired, or its token was replaced or revoked.');
}

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError, onSuccess: (): void => void queries.invalidateQueries() }),
  // The server is often on this very machine, which the browser may take to be offline.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

// Whichever tab signs out, none keeps what it has been shown.
session.subscribe(() => {
  if (!session.get().pass) queries.clear();
});
