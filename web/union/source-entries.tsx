import { literalText } from '../../jobs/definition/literal.ts';
import type { Literal } from '../../jobs/definition/source-schema.ts';
import { type Card, withEntry } from './draft.ts';
import { editSource } from './editor.ts';

const ENTRIES = [
  ['rename', 'is renamed to'],
  ['types', 'is read as'],
  ['add', 'is computed as'],
] as const;

/** What the source says of single columns, each with a way to take it back. */
export function SourceEntries({ card: { id, source, typedForTime } }: { card: Card }) {
  return ENTRIES.flatMap(([key, verb]) =>
    Object.entries<Literal>(source[key] ?? {})
      .filter(([column]) => key !== 'types' || column !== typedForTime)
      .map(([column, value]) => {
        const words = `${column} ${verb} ${literalText(value)}`;
        return (
          <div key={`${key} ${column}`} className="row centred">
            <span className="grow">{words}</span>
            <button
              type="button"
              className="small"
              aria-label={`Take back that ${words}`}
              onClick={() => editSource(id, { [key]: withEntry<Literal>(source[key], column, undefined) })}
            >
              Take back
            </button>
          </div>
        );
      }),
  );
}
