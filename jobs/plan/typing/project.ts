import { must } from '../../errors.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { fitsInCell, isTemporal, isZoned, TEXT } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId, Derivation, PlanColumn, Project } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedColumn, TypedDerivation, TypedNode } from '../typed-nodes.ts';
import type { TypeContext } from './columns.ts';
import { declaredColumn, observedColumn, sameAs } from './columns.ts';
import { typeComputed } from './compute.ts';
import { deltaTypeFor } from './delta-columns.ts';
import type { Observation } from './observations.ts';
import { familyOf } from './resolve-type.ts';
import { reviewColumn, reviewReading } from './review.ts';
import { merged } from './union.ts';

/** A projection that turns out to change nothing, not even a type, is left out. */
export function typeProject(node: Omit<Project, 'input'>, input: TypedNode, context: TypeContext): TypedNode {
  const given = byId(input.columns);
  const derived = byId(node.derivations);
  const typed = node.columns.map((column): Derived => {
    const derivation = derived.get(column.id);
    if (!derivation) return { column: sameAs(must(given.get(column.id)), column) };
    return derive(column, derivation, { input, given, owner: node.owner }, context);
  });
  const columns = typed.map(({ column }) => column);
  const derivations = typed.flatMap(({ derivation }) => derivation ?? []);
  const isSame = columns.length === input.columns.length && columns.every((each, at) => each === input.columns[at]);
  if (isSame && node.alias === undefined) return input;
  return frozen({ kind: 'project', input, columns, derivations, alias: node.alias, unknown: node.unknown });
}

/** A column, and what is still to be done to make it. */
interface Derived {
  column: TypedColumn;
  derivation?: TypedDerivation;
}

function derive(
  column: PlanColumn,
  derivation: Derivation,
  { input, given, owner }: { input: TypedNode; given: ReadonlyMap<ColumnId, TypedColumn>; owner: string },
  { findings, published }: TypeContext,
): Derived {
  const passed = (id = column.id) => sameAs(must(given.get(id)), column);
  switch (derivation.kind) {
    case 'origin':
      return { column: declaredColumn(column, TEXT, owner), derivation };
    case 'compute':
      return typeComputed(column, derivation.text, { input, owner }, findings);
    case 'join':
      return {
        column: merged(
          column,
          derivation.from.map((id) => passed(id)),
        ),
        derivation,
      };
    case 'cast':
      return { column: castColumn(passed(), derivation.type, owner, findings), derivation };
    case 'appended':
      return { column: appendedColumn(passed(), published.get(derivation.to)) };
    case 'delta': {
      const own = passed();
      const type = deltaTypeFor(own, findings);
      if (!type) return { column: own };
      reviewColumn(findings, own);
      return { column: declaredColumn(own, type, owner), derivation: { kind: 'cast', id: own.id, type } };
    }
    case 'cell': {
      const own = passed();
      if (fitsInCell(own.type)) return { column: own };
      reviewColumn(findings, own);
      return { column: declaredColumn(own, TEXT, owner), derivation: { kind: 'text', id: own.id, from: own.type } };
    }
  }
}

function castColumn(column: TypedColumn, type: ColumnType, owner: string, findings: Findings): TypedColumn {
  reviewReading(findings, column, type);
  if (isZoned(type) && column.observations.some(lacksZone)) findings.notice(messages.takenAsUtc(column.name));
  return declaredColumn(column, type, owner, 'all');
}

/** The published type holds already in the source, where filters and sorts see the column. */
function appendedColumn(column: TypedColumn, earlier: TypedColumn | undefined): TypedColumn {
  if (!earlier || !familyOf(earlier.type) || column.type.kind !== 'text' || !column.resolution.inferred) return column;
  return observedColumn(column, [...column.observations, ...earlier.observations], column.declaredFor);
}

function lacksZone(observation: Observation): boolean {
  if (observation.kind === 'cells') return Boolean(observation.profile.signs.unzoned);
  return isTemporal(observation.type) && !isZoned(observation.type);
}
