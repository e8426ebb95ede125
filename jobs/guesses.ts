import type { Profile } from './cells/profile.ts';
import { hasCode, UnionyardError } from './errors.ts';

/**
 * What a plan may guess, to save reading every file twice: types from the first sample, types from any sample, where a
 * file can be cut, that Parquet can be spliced, and, where bad files are set aside, that a file with a sound head is sound.
 */
export type Guess = 'sample' | 'types' | 'cuts' | 'splice' | 'files';

/**
 * How a guess has proved wrong. `profiles` are those of the rows around a value that the file's sample did not foresee.
 * `format` is a digest of how the file is read, which tells the sheets of one workbook apart.
 */
export type Surprise =
  { about: 'cuts' | 'splice' | 'files' } | { about: 'types'; file: string; format: string; profiles: Profile[] };

/** It travels as the error's message, which is all that reaches a run from a task in another process. */
export const wrongGuess = (surprise: Surprise): UnionyardError =>
  new UnionyardError('wrong_guess', JSON.stringify(surprise));

export const surpriseIn = (error: unknown): Surprise | undefined =>
  hasCode(error, 'wrong_guess') ? JSON.parse(error.message) : undefined;
