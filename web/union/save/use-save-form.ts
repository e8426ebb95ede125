import { useMutation, useQuery } from '@tanstack/react-query';
import { unique } from '../../../jobs/collections.ts';
import { datasetNameOf } from '../../../jobs/definition/dataset-name.ts';
import { keepsRows } from '../../../jobs/definition/job.ts';
import type { Names } from '../../controls/name-list.tsx';
import { jobList } from '../../jobs/job-queries.ts';
import { queries } from '../../shell/session.ts';
import { type Draft, unionOf, withSettings } from '../draft.ts';
import { edit, editSettings, useDebounced, usePlan } from '../editor.ts';
import type { Fields } from './form-state.ts';
import { suggestedName, withDefaults } from './job-to-save.ts';
import { targetView } from './target-queries.ts';
import { following, type Target } from './target-settings.ts';

async function followDataset(target: Target): Promise<void> {
  const { held } = await queries.fetchQuery(targetView(target));
  edit((draft) => {
    const settings = withDefaults(draft);
    const isStillTarget = datasetNameOf(settings.target) === datasetNameOf(target);
    return held && isStillTarget ? withSettings(draft, following(settings, held)) : draft;
  });
}

/** The draft's settings with the dialog's suggestions, and what the server knows that bears on them. */
export function useSaveForm(draft: Draft) {
  const defaults = withDefaults(draft);
  const view = useQuery(targetView(defaults.target)).data;
  const held = view?.held ?? undefined;
  const saved = useQuery(jobList).data;
  const others = (saved ?? []).map((job) => job.name).filter((name) => name !== draft.opened);
  const jobs: Names = { all: others, complete: saved !== undefined };
  const settings = { ...defaults, name: defaults.name ?? suggestedName(draft, others, view) };

  const plan = usePlan(useDebounced(unionOf(draft))).data;
  const own = plan?.columns.filter(({ kept }) => kept).map(({ name }) => name) ?? [];
  const earlier = held && keepsRows(settings.target) ? held.columns : [];
  const columns: Names = { all: unique([...own, ...earlier]), complete: plan?.conflicts.length === 0 };

  const fields: Fields = { settings, onChange: editSettings, columns, held };
  const follow = useMutation({ mutationFn: followDataset });
  return { fields, jobs, view, follow, canvasNotices: plan?.notices ?? [] };
}
