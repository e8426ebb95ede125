import { queryOptions } from '@tanstack/react-query';
import { api } from '../shell/session.ts';

export const lineageQuery = queryOptions({ queryKey: ['lineage'], queryFn: () => api().lineage() });
