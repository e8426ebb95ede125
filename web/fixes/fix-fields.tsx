import { type KeyboardEvent, useState } from 'react';
import { applyFix, needsSource } from '../../jobs/definition/apply-fix.ts';
import { allSources, checkDefinition } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { valueAt } from '../../jobs/definition/keys.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { explain } from '../../jobs/errors.ts';
import type { Setting } from '../../jobs/fixes.ts';
import { nameSources } from '../../jobs/plan/source-names.ts';
import { SelectField, TextField } from '../controls/fields.tsx';
import type { Fixer } from './fixer.ts';
import { KEYS, readValue } from './keys.ts';
import { type Offer, rejectsDatasetOf } from './offers.ts';

function firstValue(definition: Definition, found: Diagnostic, { key }: Setting, at: number | undefined): string {
  if (key === 'csv.nulls') return found.value ?? '';
  if (key === 'exclude' || KEYS[key].perColumn) return '';
  const owner = at === undefined ? definition : allSources(definition.sources ?? [])[at];
  const stated = owner && valueAt(owner, key);
  if (stated === undefined) return key === 'errorsInto' ? rejectsDatasetOf(definition) : '';
  return [stated].flat().join(', ');
}

function sourceOptions({ sources = [] }: Definition): (readonly [string, string])[] {
  const names = nameSources(sources);
  const options = allSources(sources).map((source, at) => [`${at}`, names.get(source) ?? ''] as const);
  return [['', 'Choose…'], ...options.filter(([, name]) => name !== '')];
}

const focusFirst = (group: HTMLElement | null) => group?.querySelector<HTMLElement>('input, select')?.focus();

interface FixFieldsProps {
  job: NonNullable<Fixer['job']>;
  diagnostic: Diagnostic;
  offer: Offer;
  onClose(): void;
}

/** Asks for what a fix leaves open. It is no form, because a note may stand within one. */
export function FixFields({ job, diagnostic, offer, onClose }: FixFieldsProps) {
  const { definition } = job;
  const { fix } = offer;
  const open = fix.kind === 'set' && fix.value === undefined ? fix : undefined;
  const field = open && KEYS[open.key];
  const knownColumn = open?.column ?? diagnostic.column;
  const [at, setAt] = useState(offer.at);
  const [column, setColumn] = useState(knownColumn ?? '');
  const [text, setText] = useState(open ? firstValue(definition, diagnostic, open, at) : '');
  const [problem, setProblem] = useState<string>();
  const asksSource = needsSource(definition, fix) && offer.at === undefined;
  const isFilled = !(asksSource && at === undefined) && !(open && text === '') && !(field?.perColumn && column === '');

  function apply(): void {
    if (!isFilled) return;
    const chosen = open && { ...open, value: readValue(open.key, text), column: field?.perColumn && column };
    const mended = applyFix(definition, chosen ?? fix, at);
    try {
      checkDefinition(mended);
    } catch (error) {
      setProblem(explain(error).message);
      return;
    }
    onClose();
    job.change(mended);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isEnter = event.key === 'Enter' && !(event.target instanceof HTMLButtonElement);
    if (!isEnter && event.key !== 'Escape') return;
    event.preventDefault();
    event.stopPropagation();
    if (isEnter) apply();
    else onClose();
  }

  return (
    <fieldset ref={focusFirst} className="fix-fields" onKeyDown={onKeyDown}>
      {asksSource && (
        <SelectField
          label="Source"
          value={`${at ?? ''}`}
          options={sourceOptions(definition)}
          onChange={(place) => setAt(place === '' ? undefined : Number(place))}
        />
      )}
      {field?.perColumn && knownColumn === undefined && (
        <TextField label="Column" value={column} onChange={setColumn} />
      )}
      {field && (
        <TextField
          label={field.perColumn && knownColumn ? `${field.label}: ${knownColumn}` : field.label}
          value={text}
          onChange={setText}
          suggestions={field.suggestions}
          placeholder={
            field.takes === 'list' ? 'Names, with commas between' : field.suggestions?.slice(0, 3).join('  or  ')
          }
        />
      )}
      <button type="button" className="primary" disabled={!isFilled} onClick={apply}>
        Apply
      </button>
      <button type="button" className="quiet" onClick={onClose}>
        Leave it
      </button>
      {problem && (
        <small className="wrong" role="alert">
          {problem}
        </small>
      )}
    </fieldset>
  );
}
