import { Fragment, memo, useMemo } from 'react';
import type { Diagnostic } from '../../../jobs/diagnostics.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { matches } from '../../controls/fields.tsx';
import { useFirst } from '../../controls/show-more.tsx';
import { DiagnosticNotes } from '../../fixes/diagnostic-note.tsx';
import { ColumnRow } from './column-row.tsx';
import { isAdded, namesInMembers } from './columns.ts';
import { SuggestionNotes } from './suggestion-notes.tsx';

/** Those beside the sources': the column's name, its type, its value and the actions. */
const OWN_CELLS = 4;

type Found = Pick<PlanReport, 'conflicts' | 'notices'>;

function Findings({ conflicts, notices }: Found) {
  return (
    <>
      <DiagnosticNotes tone="error" diagnostics={conflicts} />
      <DiagnosticNotes tone="notice" diagnostics={notices} />
    </>
  );
}

/** `plan` has the columns as the sources give them, and `found` is about the whole union. */
export const MappingTable = memo(({ plan, found, search }: { plan: PlanReport; found: Found; search: string }) => {
  const { members, columns } = plan;
  const names = useMemo(() => namesInMembers(plan), [plan]);
  const [shown, more] = useFirst(columns.filter(({ name }) => matches(name, search)));
  // What concerns no column in view stands above the table, so that nothing is hidden.
  const rowOf = ({ column }: Diagnostic) => shown.find(({ name }) => name === column);
  const foundAt = (row: (typeof columns)[number] | undefined): Found => ({
    conflicts: found.conflicts.filter((each) => rowOf(each) === row),
    notices: found.notices.filter((each) => rowOf(each) === row),
  });
  return (
    <div className="scroll mapping-scroll">
      <div className="mapping-notes">
        <Findings {...foundAt(undefined)} />
        <SuggestionNotes plan={plan} />
      </div>
      <table className="mapping" aria-label="Column mapping">
        <thead>
          <tr>
            <th>Column</th>
            {[...members.entries()].map(([place, name]) => (
              <th key={place} title={name}>
                <span className="member">{name}</span>
              </th>
            ))}
            <th>Type</th>
            <th>Custom value</th>
            <th className="action">Action</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((column) => {
            const own = foundAt(column);
            return (
              // A source may have a column with the name of one that the job adds.
              <Fragment key={`${isAdded(column)} ${column.name}`}>
                <ColumnRow plan={plan} column={column} names={names} />
                {own.conflicts.length + own.notices.length > 0 && (
                  <tr className="finding">
                    <td colSpan={members.length + OWN_CELLS}>
                      <div className="mapping-notes">
                        <Findings {...own} />
                      </div>
                    </td>
                  </tr>
                )}
              </Fragment>
            );
          })}
        </tbody>
      </table>
      {more}
    </div>
  );
});
