import { setting } from '../../diagnostics.ts';
import type { Value } from '../../expressions/value.ts';
import { constant } from '../../expressions/value.ts';
import { isNumeric, NULL } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import { tableOfRows } from '../inline-rows.ts';
import type { PlanColumn } from '../nodes.ts';
import type { TypedColumn, TypedDerivation, TypedNode } from '../typed-nodes.ts';
import { Binder } from './binder.ts';
import { observedColumn, sameAs } from './columns.ts';
import type { Observation } from './observations.ts';

/** A column of `add`. One that has a conflict is empty, so that the rest of the job is still checked. */
export function typeComputed(
  column: PlanColumn,
  text: string,
  { input, owner }: { input: TypedNode; owner: string },
  findings: Findings,
): { column: TypedColumn; derivation: TypedDerivation } {
  const binder = new Binder(input, owner, findings);
  const change = { ...setting('add'), column: column.name };
  const value = binder.attempt('add', text, (syntax) => binder.bind(syntax), change) ?? constant(null, NULL);
  const { uses } = binder;
  const derivation = { kind: 'compute', id: column.id, text, value, uses } as const;
  const copied = value.kind === 'read' ? uses[0] : undefined;
  if (copied) return { column: sameAs(copied, column), derivation };

  const lacksValues = uses.some(({ type }) => type.kind === 'null');
  return { column: observedColumn(column, [observe(value, owner, lacksValues || input.unknown)]), derivation };
}

/** A type that was found without values has no say against that of another source, or of the target's rows. */
function observe(value: Value, source: string, empty: boolean): Observation {
  const provenance = { source, file: source };
  if (value.kind === 'constant' && value.text !== null && isNumeric(value.type)) {
    // As in inline rows, 9.5 takes the type of the column that it joins.
    const [literal] = tableOfRows([{ value: { number: value.text } }]).columns;
    if (literal?.kind === 'known' && isNumeric(literal.type))
      return { kind: 'inferred', ...provenance, type: literal.type, whole: literal.whole, isLiteral: true };
  }
  return { kind: 'declared', ...provenance, type: value.type, empty: empty && value.kind !== 'constant' };
}
