import type { Sign } from '../../cells/profile.ts';
import { type ColumnType, isZoned } from '../../types/column-type.ts';
import { resolveNested } from './nested-type.ts';
import type { Cells, Observation, Reason, Resolution } from './observations.ts';
import { FAMILIES, familyOf, resolveType } from './resolve-type.ts';

/**
 * The one type for a column, some of whose observations may be published. A published column of numbers, dates or booleans
 * stays one: new values may widen it, and any other value is a bad row.
 */
export function resolveWithPublished(observations: readonly Observation[]): Resolution {
  const nested = resolveNested(observations, resolveWithPublished);
  if (nested) return nested;
  const published = observations.filter(
    (observation) => observation.published && !(observation.kind === 'declared' && observation.empty),
  );
  if (published.length === 0) return resolveType(observations);
  const own = resolveType(published);
  const family = familyOf(own.type);
  if (!family) return resolveType(observations);

  const widened = (by: Observation[]) => {
    const resolution = resolveType([...published, ...by]);
    return familyOf(resolution.type) === family ? resolution : undefined;
  };
  const fresh = observations.filter((observation) => !observation.published);
  const offers = fresh.map((observation) =>
    observation.kind === 'cells' ? fittingCells(observation, own.type) : observation,
  );
  const resolution = widened(offers) ?? widened(offers.filter((offer) => widened([offer]))) ?? own;
  const [misfit] = fresh.flatMap((observation) =>
    observation.kind === 'cells' ? misfitsOf(observation, own.type) : [],
  );
  return { ...resolution, misfit };
}

/** The signs of cells that no widening of this type could hold. */
function foreignSigns(type: ColumnType): Sign[] {
  return ['text', ...FAMILIES.filter((family) => family !== familyOf(type)), isZoned(type) ? 'unzoned' : 'zoned'];
}

/** What the cells would show without their bad rows. */
function fittingCells(observation: Cells, type: ColumnType): Cells {
  const { profile, reading } = observation;
  const signs = { ...profile.signs };
  for (const sign of foreignSigns(type)) delete signs[sign];
  if (!isZoned(type) && !signs.localTime) {
    delete signs.timed;
    delete signs.nanos;
  }
  // Without a mark, only whole numbers are read.
  const facts = profile.numbers['.'];
  const numbers = observation.doubt && !reading.mark && facts ? { '.': { ...facts, scale: 0 } } : profile.numbers;
  return { ...observation, doubt: undefined, profile: { ...profile, signs, numbers } };
}

function misfitsOf(observation: Cells, type: ColumnType): Reason[] {
  if (observation.doubt) return [{ kind: 'doubt', observation, ...observation.doubt }];
  return foreignSigns(type).flatMap((sign) => {
    const example = observation.profile.signs[sign];
    return example ? [{ kind: 'value', observation, example }] : [];
  });
}
