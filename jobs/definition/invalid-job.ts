import { diagnostic, type Fix, type Wording } from '../diagnostics.ts';
import { UnionyardError } from '../errors.ts';
import type { KeyPath, Problem } from './schema-issues.ts';

export class InvalidJob extends UnionyardError {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(
      'invalid_job',
      problems.map(({ message, advised }) => advised ?? { code: 'invalid_job', message }),
    );
    this.problems = problems;
  }
}

export const withFix = (problem: Problem, fix: Fix): Problem => ({
  ...problem,
  advised: diagnostic('invalid_job', problem.message, { fix }),
});

export function refuse(words: string | Wording, ...path: KeyPath): never {
  const advised = diagnostic('invalid_job', words);
  throw new InvalidJob([{ path, message: advised.message, advised }]);
}
