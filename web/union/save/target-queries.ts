import { queryOptions } from '@tanstack/react-query';
import { datasetNameOf, datasetNameSchema } from '../../../jobs/definition/dataset-name.ts';
import { api } from '../../shell/session.ts';
import type { Target } from './target-settings.ts';

export function targetView(target: Target) {
  const name = datasetNameOf(target);
  return queryOptions({
    queryKey: ['datasets', name, 'target'],
    queryFn: () => api().target(name),
    enabled: datasetNameSchema.safeParse(name).success,
  });
}
