import { queryOptions } from '@tanstack/react-query';
import { api } from '../shell/session.ts';

export const runRecord = (id: string) => queryOptions({ queryKey: ['runs', id], queryFn: () => api().run(id) });
