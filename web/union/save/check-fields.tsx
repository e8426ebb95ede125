import { type Checks, checksSchema } from '../../../jobs/definition/checks-schema.ts';
import { Check } from '../../controls/fields.tsx';
import { goneFrom, NameList } from '../../controls/name-list.tsx';
import { Fold } from './fold.tsx';
import type { Fields } from './form-state.ts';
import { OptionalField } from './optional-field.tsx';
import { RuleFields, ruleProblem } from './rule-fields.tsx';

export function CheckFields({ settings, onChange, columns }: Fields) {
  const { checks = {} } = settings;
  const { minRows, maxShrink, maxRejected, notNull = [], unique = [], rules = {} } = checks;

  function change(next: Checks): void {
    const stated = Object.entries({ ...checks, ...next }).filter(([, value]) => value !== undefined);
    onChange({ checks: stated.length > 0 ? Object.fromEntries(stated) : undefined });
  }

  const summary = [
    notNull.length > 0 && `no nulls in ${notNull.join(' or ')}`,
    unique.length > 0 && `unique ${unique.join(' + ')}`,
    minRows !== undefined && `rows at least ${minRows}`,
    maxShrink !== undefined && `loss at most ${maxShrink}`,
    maxRejected !== undefined && `bad rows at most ${maxRejected}`,
    checks.columns && 'fixed columns',
    ...Object.keys(rules),
  ];
  const hasGone = goneFrom(columns, [...notNull, ...unique]).length > 0;
  const hasWrongRule = Object.values(rules).some((rule) => ruleProblem(rule, columns));
  return (
    <Fold title="Checks" summary={summary} wanted={hasGone || hasWrongRule}>
      <small className="muted">A run that fails a check publishes nothing.</small>
      <NameList label="No nulls in" names={columns} value={notNull} onChange={(next) => change({ notNull: next })} />
      <NameList label="Unique together" names={columns} value={unique} onChange={(next) => change({ unique: next })} />
      <div className="row">
        <OptionalField
          label="Fewest rows"
          schema={checksSchema.shape.minRows}
          value={minRows}
          onChange={(next) => change({ minRows: next })}
        />
        <OptionalField
          label="Most rows lost"
          schema={checksSchema.shape.maxShrink}
          value={maxShrink}
          onChange={(next) => change({ maxShrink: next })}
          hint="Such as 20% or 500."
        />
        <OptionalField
          label="Most bad rows"
          schema={checksSchema.shape.maxRejected}
          value={maxRejected}
          onChange={(next) => change({ maxRejected: next })}
          hint="Such as 1% or 10."
        />
      </div>
      <Check
        label="The dataset's columns and types must stay as they are"
        value={checks.columns === 'fixed'}
        onChange={(on) => change({ columns: on ? 'fixed' : undefined })}
      />
      <RuleFields rules={rules} columns={columns} onChange={(next) => change({ rules: next })} />
    </Fold>
  );
}
