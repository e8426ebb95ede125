import { queryOptions } from '@tanstack/react-query';
import { api } from '../shell/session.ts';

export const jobList = queryOptions({ queryKey: ['jobs'], queryFn: () => api().jobs() });

export const jobDetail = (name: string) => queryOptions({ queryKey: ['job', name], queryFn: () => api().job(name) });
