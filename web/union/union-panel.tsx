import { useDeferredValue, useState } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { count } from '../../jobs/wording.ts';
import { Search } from '../controls/fields.tsx';
import { Loaded, Problem } from '../controls/states.tsx';
import { useStored } from '../shell/stored.ts';
import { draftOf } from './draft.ts';
import { edit, storedDraft, usePlan } from './editor.ts';
import { ComputedDialog } from './mapping/computed-dialog.tsx';
import { MappingTable } from './mapping/mapping-table.tsx';
import { OperationFields } from './mapping/operation-fields.tsx';
import { beforeOperation } from './mapping/operations.ts';
import { PreviewSection } from './preview-section.tsx';
import '../styles/mapping.css';

const FEWEST_TO_SEARCH = 13;

const namesIn = (plan: PlanReport | undefined) => plan?.columns.flatMap(({ name, kept }) => (kept ? [name] : [])) ?? [];

export function UnionPanel({ union }: { union: Definition }) {
  const plan = usePlan(union);
  const stackedUnion = beforeOperation(union);
  const stacked = usePlan(stackedUnion);
  const { settings } = useStored(storedDraft);
  const [isAdding, setAdding] = useState(false);
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const { columns = [], certain = true } = stacked.data ?? {};
  const { definition } = plan.data ?? {};
  const unfold = () =>
    edit((draft) => {
      const { query, dialect, csv, in: tables, ...kept } = draft.settings;
      const { cards, settings } = draftOf({
        ...kept,
        ...definition,
        target: { ...kept.target, ...definition?.target },
      });
      return { ...draft, cards, settings };
    });
  return (
    <div className="union-panel">
      <div className="operation">
        {union.query === undefined ? (
          <OperationFields settings={settings} stacked={namesIn(stacked.data)} result={namesIn(plan.data)} />
        ) : (
          <>
            <code className="grow query">{union.query}</code>
            <button type="button" disabled={!definition} onClick={unfold}>
              Turn the query into sources
            </button>
          </>
        )}
      </div>
      <section aria-label="Columns" aria-busy={plan.isPlaceholderData}>
        <header>
          <h2>Column mapping</h2>
          <small className="muted grow">
            {count(columns.length, 'column')}
            {!certain && '; types are from the first rows, and the run checks every value'}
          </small>
          {(columns.length >= FEWEST_TO_SEARCH || typed !== '') && (
            <Search label="Find a column" value={typed} onChange={setTyped} />
          )}
          <button type="button" className="link" disabled={!stacked.data} onClick={() => setAdding(true)}>
            Add a computed column
          </button>
        </header>
        {stackedUnion !== union && !stacked.isError && <Problem error={plan.error} />}
        <Loaded query={stacked}>
          {(report) => <MappingTable plan={report} found={plan.data ?? report} search={search} />}
        </Loaded>
        {isAdding && stacked.data && <ComputedDialog plan={stacked.data} onClose={() => setAdding(false)} />}
      </section>
      <PreviewSection union={union} />
    </div>
  );
}
