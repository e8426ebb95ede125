import { must } from '../../errors.ts';
import { fitsInCell, isTemporal, isZoned, TEXT } from '../../types/column-type.ts';
import * as messages from '../messages.ts';
import type { Derivation, Project } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedColumn, TypedDerivation, TypedNode } from '../typed-nodes.ts';
import type { TypeContext } from './columns.ts';
import { declaredColumn, observedColumn, sameAs } from './columns.ts';
import type { Observation } from './observations.ts';
import { familyOf } from './resolve-type.ts';

/** A projection that turns out to change nothing, not even a type, is left out. */
export function typeProject(node: Omit<Project, 'input'>, input: TypedNode, context: TypeContext): TypedNode {
  const given = byId(input.columns);
  const derived = byId(node.derivations);
  const columns = node.columns.map((column) => {
    const derivation = derived.get(column.id);
    if (derivation?.kind === 'origin') return declaredColumn(column, TEXT, node.owner);
    const passed = sameAs(must(given.get(column.id)), column);
    return derivation ? derive(passed, derivation, node.owner, context) : passed;
  });
  const derivations = node.derivations.flatMap((derivation): TypedDerivation[] => {
    if (derivation.kind === 'cast' || derivation.kind === 'origin') return [derivation];
    const { id, type } = must(given.get(derivation.id));
    return derivation.kind === 'cell' && !fitsInCell(type) ? [{ kind: 'text', id, from: type }] : [];
  });
  const isSame = columns.length === input.columns.length && columns.every((each, at) => each === input.columns[at]);
  if (isSame && node.alias === undefined) return input;
  return frozen({ kind: 'project', input, columns, derivations, alias: node.alias, unknown: node.unknown });
}

function derive(
  column: TypedColumn,
  derivation: Exclude<Derivation, { kind: 'origin' }>,
  owner: string,
  { findings, published }: TypeContext,
): TypedColumn {
  switch (derivation.kind) {
    case 'cast':
      findings.reviewReading(column, derivation.type);
      if (isZoned(derivation.type) && column.observations.some(lacksZone))
        findings.notice(messages.takenAsUtc(column.name));
      return declaredColumn(column, derivation.type, owner, 'all');
    case 'appended': {
      // The published type holds already in the source, where filters and sorts see the column.
      const earlier = must(published.get(derivation.to));
      if (!familyOf(earlier.type) || column.type.kind !== 'text' || !column.resolution.inferred) return column;
      return observedColumn(column, [...column.observations, ...earlier.observations], column.declaredFor);
    }
    case 'cell':
      if (fitsInCell(column.type)) return column;
      findings.review(column);
      return declaredColumn(column, TEXT, owner);
  }
}

function lacksZone(observation: Observation): boolean {
  if (observation.kind === 'cells') return Boolean(observation.profile.signs.unzoned);
  return isTemporal(observation.type) && !isZoned(observation.type);
}
