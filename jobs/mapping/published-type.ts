import type { Sign } from '../cells/profile.ts';
import { type ColumnType, isZoned } from '../types/column-type.ts';
import { type Cells, type Claim, FAMILIES, familyOf, type Reason, settle, type Verdict } from './claims.ts';

/**
 * The one type for a column, some of whose claims may be published. A published column of numbers, dates or booleans
 * stays one: new values may widen it, and any other value is a bad row.
 */
export function settleWithPublished(claims: readonly Claim[]): Verdict {
  const published = claims.filter((claim) => claim.published && !(claim.kind === 'declared' && claim.empty));
  const own = settle(published);
  const family = familyOf(own.type);
  if (!family) return settle(claims);

  const widened = (by: Claim[]) => {
    const verdict = settle([...published, ...by]);
    return familyOf(verdict.type) === family ? verdict : undefined;
  };
  const fresh = claims.filter((claim) => !claim.published);
  const offers = fresh.map((claim) => (claim.kind === 'cells' ? fittingCells(claim, own.type) : claim));
  const verdict = widened(offers) ?? widened(offers.filter((offer) => widened([offer]))) ?? own;
  const [misfit] = fresh.flatMap((claim) => (claim.kind === 'cells' ? misfitsOf(claim, own.type) : []));
  return { ...verdict, misfit };
}

/** The signs of cells that no widening of this type could hold. */
function foreignSigns(type: ColumnType): Sign[] {
  return ['text', ...FAMILIES.filter((family) => family !== familyOf(type)), isZoned(type) ? 'unzoned' : 'zoned'];
}

/** The claim that the cells would make without their bad rows. */
function fittingCells(claim: Cells, type: ColumnType): Cells {
  const { profile, reading } = claim;
  const signs = { ...profile.signs };
  for (const sign of foreignSigns(type)) delete signs[sign];
  if (!isZoned(type) && !signs.localTime) {
    delete signs.timed;
    delete signs.nanos;
  }
  // Without a mark, only whole numbers are read.
  const facts = profile.numbers['.'];
  const numbers = claim.doubt && !reading.mark && facts ? { '.': { ...facts, scale: 0 } } : profile.numbers;
  return { ...claim, doubt: undefined, profile: { ...profile, signs, numbers } };
}

function misfitsOf(claim: Cells, type: ColumnType): Reason[] {
  if (claim.doubt) return [{ kind: 'doubt', claim, ...claim.doubt }];
  return foreignSigns(type).flatMap((sign) => {
    const example = claim.profile.signs[sign];
    return example ? [{ kind: 'value', claim, example }] : [];
  });
}
