import { must } from '../../errors.ts';
import type { Value } from '../../expressions/value.ts';
import { call, constant } from '../../expressions/value.ts';
import { isNumeric, isTextual, sameType, TEXT } from '../../types/column-type.ts';
import { byId } from '../nodes.ts';
import type { PrunedProject } from '../pruned-nodes.ts';
import type { TypedDerivation, TypedProject } from '../typed-nodes.ts';
import { defaultFits } from '../typing/defaults.ts';
import type { Request, Requests } from './requests.ts';
import { answer, answerType, withReads } from './requests.ts';

/** How a projection answers these requests, and what it asks of its input for that. */
export function answersOf(
  node: TypedProject,
  requests: readonly Request[],
  asked: Requests,
): Pick<PrunedProject, 'values' | 'checks'> {
  const columns = byId(node.columns);
  const derivations = byId(node.derivations);
  const values = requests.map((request) => {
    if (request.column === 'source' && node.alias !== undefined) return constant(node.alias, TEXT);
    const derivation = typeof request.column === 'number' ? derivations.get(request.column) : undefined;
    if (!derivation) return asked.add(request);
    return derived(derivation, request, must(columns.get(derivation.id)).name, asked);
  });
  const checks = node.derivations
    .filter((derivation) => derivation.kind === 'cast')
    .filter(({ type }) => type.kind !== 'text')
    .map(({ id, type }) => asked.add({ column: id, type, forced: true }));
  return { values, checks };
}

function derived(derivation: TypedDerivation, request: Request, name: string, asked: Requests): Value {
  const { id } = derivation;
  switch (derivation.kind) {
    case 'cast': {
      const cast = asked.add({ column: id, type: derivation.type, forced: true, fallback: request.fallback });
      return answer(cast, request, name);
    }
    case 'origin':
      return answer(asked.add({ column: derivation.origin, type: TEXT }), request, name);
    case 'text':
      return asked.add({ column: id, type: derivation.from, written: true });
    case 'join': {
      const parts = derivation.from.map((column) => asked.add({ ...request, column }));
      return call('one_of', answerType(request), constant(name, TEXT), ...parts);
    }
    case 'compute': {
      const { value, uses } = derivation;
      if (value.kind === 'read') return asked.add({ ...request, column: value.column });
      return answer(inType(withReads(value, asked.addColumns(uses)), request), request, name);
    }
  }
}

/** A constant stays one where it can, so that no engine is needed to write it. */
function inType(value: Value, { type, forced }: Request): Value {
  if (sameType(value.type, type) || value.type.kind === 'null') return value;
  const keepsSpelling = isTextual(value.type) || isNumeric(value.type) === isNumeric(type);
  if (
    value.kind === 'constant' &&
    value.text !== null &&
    keepsSpelling &&
    !isTextual(type) &&
    defaultFits(value.text, type)
  )
    return constant(value.text, type);
  return forced ? call('fit', type, value) : value;
}
