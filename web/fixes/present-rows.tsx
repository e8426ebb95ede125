import { useQuery } from '@tanstack/react-query';
import { count } from '../../jobs/wording.ts';
import { Note } from '../controls/note.tsx';
import { datasetView } from '../datasets/dataset-queries.ts';

/** What is at stake in a dataset that a fix may overwrite. */
export function PresentRows({ dataset }: { dataset: string }) {
  const view = useQuery(datasetView(dataset)).data;
  if (!view?.rows || !view.job) return null;
  return (
    <Note tone="notice">
      {dataset} now holds {count(view.rows, 'row')}, and was last written by the job {view.job}.
    </Note>
  );
}
