import { skipToken, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { originKeys } from '../../jobs/definition/source-origin.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import type { PlanReport, SheetView } from '../../jobs/records/reports.ts';
import { api } from '../shell/session.ts';
import { useDebounced, usePlan } from './editor.ts';

/** The last plan that the server gave, so that the fields stay while what is typed into one is refused. */
function useOwnPlan(source: Source, place: string | undefined): PlanReport | undefined {
  const { data } = usePlan(useDebounced({ sources: [source], in: place }));
  const [last, setLast] = useState(data);
  if (data && data !== last) setLast(data);
  return data ?? last;
}

/** A source by itself: as its files have it, and as its filters see it, with the columns that it leaves out. */
export function useSourcePlans(source: Source, place: string | undefined) {
  const { columns, exclude, time, where, summarize, ...unfiltered } = source;
  const { rename, types, add, ...bare } = unfiltered;
  return { bare: useOwnPlan(bare, place), unfiltered: useOwnPlan(unfiltered, place) };
}

export function useSheets(source: Source, place: string | undefined): SheetView[] {
  const hasFiles = !source.rows && !source.sources;
  const union = useDebounced(hasFiles ? { sources: [originKeys(source)], in: place } : undefined);
  const sheets = useQuery({
    queryKey: ['sheets', union],
    queryFn: union ? ({ signal }) => api().sheets(union, signal) : skipToken,
  });
  return sheets.data ?? [];
}
