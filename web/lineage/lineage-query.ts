import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { jobList } from '../jobs/job-queries.ts';
import { api } from '../shell/session.ts';

/** It takes a listing of the whole store, so it is fetched again only when a job has been saved or deleted. */
export function useLineage() {
  const jobs = useQuery(jobList);
  return useQuery({
    queryKey: ['lineage', jobs.data?.map(({ name, version }) => [name, version])],
    queryFn: () => api().lineage(),
    enabled: !jobs.isPending,
    placeholderData: keepPreviousData,
  });
}
