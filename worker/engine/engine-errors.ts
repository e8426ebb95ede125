import { diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { explain, isFullDisk, UnionyardError } from '../../jobs/errors.ts';
import { EngineError } from './engine.ts';
import { NULL_KEY, UNCONVERTIBLE, UNDECODABLE } from './value-sql.ts';

export const isOutOfMemory = (error: unknown): boolean =>
  error instanceof EngineError && error.kind === 'Out of Memory';

/** The engine ran out of memory or disk, which says nothing about the rows that it was at. */
export const isExhaustion = (error: EngineError): boolean => isOutOfMemory(error) || isFullDisk(error);

/** The first line of the engine's message, without the paths of a task's own files. */
export function reasonOf(error: EngineError): string {
  const [first = ''] = error.message.split('\n');
  return first.replace(/(["'])\/[^"']*\/in-\d+[^"']*\1/g, 'the file').slice(0, 300);
}

export function explainEngine(error: unknown, label?: string): unknown {
  if (!(error instanceof EngineError)) return error;
  const options = { cause: error };
  if (isOutOfMemory(error))
    return new UnionyardError(
      'limit',
      diagnostic(
        'out_of_memory',
        say`A task needs more memory than it may use. Raise UNIONYARD_MEMORY, or raise ${setting('parallelism')} so that partitions are smaller.`,
      ),
      options,
    );
  if (isFullDisk(error)) return explain(error);
  const unconvertible = error.raisedWith(UNCONVERTIBLE);
  if (unconvertible !== undefined)
    return new UnionyardError(
      'bad_data',
      diagnostic(
        'unconvertible_value',
        say`${unconvertible.replaceAll('\n', ' ').slice(0, 300)}. Give it another type with ${setting('types')}.`,
      ),
      options,
    );
  const key = error.raisedWith(NULL_KEY);
  if (key !== undefined) {
    const words = say`The key ${key} is null in a row that a nested operation gives, which has no one line to set aside. Leave such rows out with ${setting('where')}.`;
    return new UnionyardError('bad_data', diagnostic('null_key', words, { column: key }), options);
  }
  const undecodable = error.raisedWith(UNDECODABLE);
  if (undecodable !== undefined) {
    const words = say`${label ?? 'A file'} cannot be read: ${undecodable.replaceAll('\n', ' ').slice(0, 300)}. Leave it out with ${setting('exclude')}.`;
    return new UnionyardError('bad_data', diagnostic('undecodable_value', words, { file: label }), options);
  }
  const said = reasonOf(error);
  const computing = ['Conversion', 'Out of Range', 'Binder'].includes(error.kind ?? '');
  return new UnionyardError(
    'bad_data',
    label && !computing
      ? `${label} cannot be read: ${said}`
      : `The rows${label ? ` of ${label}` : ''} cannot be computed: ${said}`,
    options,
  );
}
