import { UnionyardError } from '../../jobs/errors.ts';

export const unbalanced = (what: string): UnionyardError =>
  new UnionyardError('unbalanced', `The rows do not add up: ${what}. Nothing was published.`);
