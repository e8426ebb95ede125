import { useEffect, useState } from 'react';
import { hasCode } from '../../jobs/errors.ts';
import { Refresher } from './refresher.ts';
import { api, onError, queries, session } from './session.ts';
import { useStored } from './stored.ts';

const REFRESH_MILLIS = 400;
const RECONNECT_MILLIS = 1000;
/** Three of the server's signs of life. One that hangs leaves its connections open, so only silence gives it away. */
const SILENT_MILLIS = 6000;

/** Follows the server until the returned function is called. */
function follow(setLost: (lost: boolean) => void): () => void {
  const refresher = new Refresher();
  let listening: AbortController | undefined;
  let isConnected = false;

  function connected(): void {
    isConnected = true;
    setLost(false);
    refresher.markAllStale();
    void queries.invalidateQueries({ predicate: ({ state }) => hasCode(state.error, 'unavailable') });
  }

  async function listen(stream: AbortController): Promise<void> {
    let silence: ReturnType<typeof setTimeout> | undefined;
    function giveUp(): void {
      setLost(true);
      stream.abort();
    }
    function alive(): void {
      clearTimeout(silence);
      silence = setTimeout(giveUp, SILENT_MILLIS);
    }
    alive();
    try {
      for await (const run of api().changes(stream.signal, connected, alive)) refresher.markChangedBy(run);
    } catch (error) {
      if (stream.signal.aborted) return;
      // A connection that breaks is tried again before that counts as an outage.
      if (hasCode(error, 'unauthorized')) onError(error);
      else if (!isConnected) setLost(true);
    } finally {
      clearTimeout(silence);
      isConnected = false;
    }
  }

  async function keepListening(): Promise<void> {
    // A browser opens only six connections to a server, so a hidden tab gives its own back.
    if (document.hidden) listening?.abort();
    if (document.hidden || listening) return;
    listening = new AbortController();
    await listen(listening);
    listening = undefined;
  }

  void keepListening();
  const timers = [
    setInterval(keepListening, RECONNECT_MILLIS),
    setInterval(() => isConnected && refresher.refresh(), REFRESH_MILLIS),
  ];
  return () => {
    timers.forEach(clearInterval);
    listening?.abort();
  };
}

/** Keeps what is on the screen up to date. It says whether the server has gone silent. */
export function useLive(): { lost: boolean } {
  const [lost, setLost] = useState(false);
  const { pass } = useStored(session);
  useEffect(() => (pass ? follow(setLost) : undefined), [pass]);
  return { lost };
}
