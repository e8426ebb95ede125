import type { ReactNode } from 'react';
import { type Usage, usageOf } from '../../jobs/records/lineage.ts';
import { useFirst } from '../controls/show-more.tsx';
import { useLineage } from '../lineage/lineage-query.ts';
import { jobHref } from '../shell/route.ts';

const SHOWN_AT_FIRST = 8;

interface User {
  job: string;
  usage: Usage;
}

/** The recurring jobs that use a dataset, with those that write it first. None until the server has answered. */
export function useUsers(dataset: string): User[] {
  const users = (useLineage().data ?? []).flatMap((links): User[] => {
    const usage = usageOf(links, dataset);
    return usage ? [{ job: links.job, usage }] : [];
  });
  return users.sort((a, b) => Number(a.usage === 'reads it') - Number(b.usage === 'reads it'));
}

export function UserList({ users, controlOf }: { users: User[]; controlOf?(job: string): ReactNode }) {
  const [shown, more] = useFirst(users, SHOWN_AT_FIRST);
  return (
    <ul className="dataset-users">
      {shown.map(({ job, usage }) => (
        <li key={job}>
          <a href={jobHref(job)}>{job}</a> {usage} {controlOf?.(job)}
        </li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}
