import { keepPreviousData, type QueryKey, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { withCommas } from '../../jobs/wording.ts';
import { Loaded } from '../controls/states.tsx';

const PAGE_SIZE = 25;

interface PagedProps<P> {
  /** The list starts again from its first page when this changes. */
  queryKey: QueryKey;
  load(query: { cursor: string | undefined; limit: number }): Promise<P>;
  children(page: P): ReactNode;
}

/** One page at a time of a list that the server pages by cursor. */
export function Paged<P extends { total: number; next: string | null }>({ queryKey, load, children }: PagedProps<P>) {
  const list = JSON.stringify(queryKey);
  const [place, setPlace] = useState({ list, cursors: [] as string[] });
  const cursors = place.list === list ? place.cursors : [];
  const query = useQuery({
    queryKey: [...queryKey, cursors.at(-1)],
    queryFn: () => load({ cursor: cursors.at(-1), limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
  });

  // A button that is disabled would lose the keyboard's focus on the last page.
  function turner(label: string, to: string[] | false): ReactNode {
    const turn = () => to && !query.isPlaceholderData && setPlace({ list, cursors: to });
    return (
      <button type="button" className="small" data-repeats aria-disabled={!to} onClick={turn}>
        {label}
      </button>
    );
  }

  return (
    <Loaded query={query}>
      {(page) => (
        <div aria-busy={query.isPlaceholderData}>
          {children(page)}
          {(page.next || cursors.length > 0) && (
            <div className="pager">
              <small role="status" className="grow muted">
                Page {withCommas(cursors.length + 1)} of {withCommas(Math.ceil(page.total / PAGE_SIZE))} (
                {withCommas(page.total)} in all)
              </small>
              {turner('Previous', cursors.length > 0 && cursors.slice(0, -1))}
              {turner('Next', page.next !== null && [...cursors, page.next])}
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}
