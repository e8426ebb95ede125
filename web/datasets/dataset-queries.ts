import { queryOptions } from '@tanstack/react-query';
import type { DatasetView, ListedDataset } from '../../jobs/records/reports.ts';
import type { Costly } from '../shell/refresher.ts';
import { api } from '../shell/session.ts';

/** The server lists the store's folders collection by collection. */
const LISTING: Costly<ListedDataset[]> = {
  costOf: (datasets) => new Set(datasets.map(({ name }) => name.slice(0, name.lastIndexOf('/')))).size || 1,
};

export const datasetList = queryOptions({
  queryKey: ['dataset-list'],
  queryFn: () => api().datasets(),
  staleTime: 5000,
  meta: LISTING,
});

export const datasetView = (name: string) =>
  queryOptions({ queryKey: ['datasets', name], queryFn: () => api().dataset(name) });

/** For the key of a query that need not be polled, since its answer changes only with the dataset's content. */
export const contentKeyOf = ({ name, version, files, bytes }: DatasetView) => [name, version, files, bytes];
