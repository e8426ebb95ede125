import { useEffect, useState } from 'react';
import { isFinished } from '../../jobs/records/run-record.ts';
import { api, onError, queries } from './session.ts';

const REFRESH_MILLIS = 400;
const RECONNECT_MILLIS = 2000;

/** Keeps what is on the screen up to date with the server's runs. It says whether the server has gone silent. */
export function useLiveRuns(): { lost: boolean } {
  const [lost, setLost] = useState(false);
  useEffect(() => {
    const stale = new Set<string>();
    let listening: AbortController | undefined;

    async function listen(): Promise<void> {
      // A browser opens only six connections to a server, so a hidden tab gives its own back.
      if (document.hidden) listening?.abort();
      if (document.hidden || listening) return;
      listening = new AbortController();
      const connected = () => {
        setLost(false);
        stale.add('runs').add('jobs');
        void queries.invalidateQueries({ predicate: ({ state }) => state.status === 'error' });
      };
      try {
        for await (const run of api().changes(listening.signal, connected)) {
          stale.add('runs').add('jobs');
          if (isFinished(run.status)) stale.add('datasets');
        }
      } catch (error) {
        onError(error);
        setLost(!listening.signal.aborted);
      }
      listening = undefined;
    }

    function refresh(): void {
      for (const kind of stale) {
        if (queries.isFetching({ queryKey: [kind] }) > 0) continue;
        stale.delete(kind);
        void queries.invalidateQueries({ queryKey: [kind] });
      }
    }

    void listen();
    const timers = [setInterval(listen, RECONNECT_MILLIS), setInterval(refresh, REFRESH_MILLIS)];
    return () => {
      timers.forEach(clearInterval);
      listening?.abort();
    };
  }, []);
  return { lost };
}
