import { useState } from 'react';
import { applyFix } from '../../../jobs/definition/apply-fix.ts';
import { withReferences } from '../../../jobs/definition/rename-column.ts';
import { unset } from '../../../jobs/diagnostics.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { listed } from '../../../jobs/wording.ts';
import { Dialog } from '../../controls/dialog.tsx';
import { TextField } from '../../controls/fields.tsx';
import { useFirst } from '../../controls/show-more.tsx';
import { editJob } from '../editor.ts';
import {
  type Column,
  formerNamesOf,
  isAdded,
  membersWith,
  membersWithBoth,
  namesInMembers,
  unusableName,
  withColumnNamed,
} from './columns.ts';
import { candidatesFor } from './suggestions.ts';

const CANDIDATES_AT_FIRST = 6;

function clashOf(plan: PlanReport, column: Column, other: Column | undefined): string | false {
  if (!other) return false;
  if (isAdded(other)) return `The job adds a column ${other.name}. Choose another name.`;
  const both = membersWithBoth(plan, column, other);
  return (
    both.length > 0 && `Both columns are in ${listed(both)}, so a row would have two values. Leave one out there first.`
  );
}

export function RenameDialog({ plan, column, onClose }: { plan: PlanReport; column: Column; onClose(): void }) {
  const [name, setName] = useState(column.name);
  const [candidates, more] = useFirst(candidatesFor(plan, column), CANDIDATES_AT_FIRST);
  const to = name.trim();
  const other = plan.columns.find((each) => each.name === to && each.name !== column.name);
  const formerNames = formerNamesOf(plan.definition, column.name);

  function save(): void {
    if (name !== column.name) editJob((job) => withColumnNamed(job, plan, column, to));
    onClose();
  }

  function takeBack(former: string): void {
    const staysToo = formerNames.length > 1 || namesInMembers(plan).flat().includes(column.name);
    editJob((job) => applyFix(staysToo ? job : withReferences(job, column.name, former), unset('rename', former)));
    onClose();
  }

  return (
    <Dialog
      title={`Rename or merge ${column.name}`}
      action={other ? 'Merge' : 'Rename'}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        value={name}
        onChange={setName}
        onFocus={(event) => event.target.select()}
        problem={(to === '' && 'A column needs a name.') || unusableName(to) || clashOf(plan, column, other)}
        hint={
          other
            ? `The values from ${listed(membersWith(plan, column))} go into ${other.name} (${other.type}).`
            : 'With the name of another column, the two become one.'
        }
      />
      {candidates.length > 0 && (
        <fieldset className="field">
          <legend>Merge into</legend>
          <div className="fixes">
            {candidates.map((each) => (
              <button
                key={each.name}
                type="button"
                className="small"
                aria-pressed={each === other}
                onClick={() => setName(each.name)}
              >
                {each.name} <span className="muted">{each.type}</span>
              </button>
            ))}
            {more}
          </div>
        </fieldset>
      )}
      {formerNames.map((former) => (
        <div key={former} className="row centred">
          <span className="grow">{`${former} is renamed to ${column.name}`}</span>
          <button
            type="button"
            className="small"
            aria-label={`Take back the renaming of ${former}`}
            onClick={() => takeBack(former)}
          >
            Take back
          </button>
        </div>
      ))}
    </Dialog>
  );
}
