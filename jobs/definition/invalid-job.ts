import { UnionyardError } from '../errors.ts';
import type { KeyPath, Problem } from './schema-issues.ts';

export class InvalidJob extends UnionyardError {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(
      'invalid_job',
      problems.map(({ message }) => ({ code: 'invalid_job', message })),
    );
    this.problems = problems;
  }
}

export function refuse(message: string, ...path: KeyPath): never {
  throw new InvalidJob([{ path, message }]);
}
