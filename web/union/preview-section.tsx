import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Preview } from '../../jobs/records/reports.ts';
import { count, listed, withCommas } from '../../jobs/wording.ts';
import { Sample } from '../controls/sample.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { api } from '../shell/session.ts';
import { useStored } from '../shell/stored.ts';
import { unfinishedIn } from './date-range.ts';
import { storedDraft, usePlan } from './editor.ts';

function captionOf({ extent, counts, rows, failures }: Preview): string | undefined {
  if (failures.length > 0) return 'A run would fail';
  if (!counts) return extent === 'sample' ? 'A sample, from the first rows of each source' : undefined;
  const all = count(counts.rows, 'row');
  const shown = rows.length < counts.rows ? `${withCommas(rows.length)} of ${all}` : all;
  return counts.badRows > 0 ? `${shown}; ${count(counts.badRows, 'bad row')} would be set aside` : shown;
}

function Rows({ preview }: { preview: Preview }) {
  if (preview.extent === 'none')
    return (
      <Empty title="This result cannot be sampled">
        The sources are too large to compute it here, and their first rows alone could give rows that it does not have.
      </Empty>
    );
  if (preview.extent === 'whole' && preview.rows.length === 0) return <Empty title="The result has no rows" />;
  return <Sample {...preview} />;
}

export function PreviewSection({ union }: { union: Definition }) {
  const plan = usePlan(union);
  const draft = useStored(storedDraft);
  const unfinished = unfinishedIn(draft);
  const { target, key } = draft.settings;
  const merging = target?.mode === 'merge' && key ? `, before the merge by ${listed(key)}` : '';
  const isSound = !unfinished && !plan.isError && plan.data?.conflicts.length === 0;
  const preview = useQuery({
    queryKey: ['preview', union],
    queryFn: ({ signal }) => api().preview(union, signal),
    placeholderData: keepPreviousData,
    enabled: isSound && !plan.isPlaceholderData,
  });
  const caption = isSound && preview.data && captionOf(preview.data);
  const obstacle = unfinished ? `${unfinished.name}: ${unfinished.words}` : 'Settle what is marked in red first.';
  return (
    <section aria-label="Preview">
      <header>
        <h2>Preview</h2>
        <small className="muted">{caption && caption + merging}</small>
      </header>
      {isSound || plan.isPending ? (
        <div className="fill" aria-busy={preview.isPlaceholderData}>
          <Loaded query={preview}>
            {(shown) => (
              <>
                <DiagnosticNotes tone="error" diagnostics={shown.failures} />
                <Rows preview={shown} />
              </>
            )}
          </Loaded>
        </div>
      ) : (
        <Empty title="No preview yet">{obstacle}</Empty>
      )}
    </section>
  );
}
