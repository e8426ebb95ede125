import { plainOptions, SelectField } from '../../controls/fields.tsx';
import { goneFrom, NameList } from '../../controls/name-list.tsx';
import { Note } from '../../controls/note.tsx';
import type { Fields } from './form-state.ts';

export function MergeFields({ settings, onChange, columns }: Fields) {
  const { key, latestBy, ties, nullKeys } = settings;
  const isGone = latestBy !== undefined && goneFrom(columns, [latestBy]).length > 0;
  const clear = (
    <button type="button" className="small" onClick={() => onChange({ ties: undefined, nullKeys: undefined })}>
      Go by the merge
    </button>
  );
  return (
    <>
      <NameList
        label="Key"
        names={columns}
        value={key}
        onChange={(next) => onChange({ key: next })}
        hint="The columns that identify a row. A row with a null in one of them is a bad row."
        required
      />
      <SelectField
        label="Latest by"
        value={latestBy ?? ''}
        options={[['', 'The order of delivery'], ...plainOptions(columns.all)]}
        onChange={(next) => onChange({ latestBy: next || undefined })}
        hint="The row with the greatest value wins, and on a tie the later one."
        problem={isGone && `There is no ${latestBy} any more. Choose another.`}
      />
      {(ties || nullKeys) && (
        <Note tone="error" action={clear}>
          The operation has a rule of its own for ties or for null keys, which a merge cannot follow.
        </Note>
      )}
    </>
  );
}
