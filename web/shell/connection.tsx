import { useLive } from './live.ts';

/** A line across the page, for as long as the server is away. */
export function Connection() {
  const { lost } = useLive();
  return (
    <p role="status" className="outage">
      {lost && 'The server does not answer, so this page may be out of date. Reconnecting…'}
    </p>
  );
}
