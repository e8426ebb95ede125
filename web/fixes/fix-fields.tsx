import { type KeyboardEvent, useState } from 'react';
import { applyFix, needsSource } from '../../jobs/definition/apply-fix.ts';
import { allSources, checkDefinition } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { entryOf, valueAt } from '../../jobs/definition/keys.ts';
import { literalText } from '../../jobs/definition/literal.ts';
import type { Literal } from '../../jobs/definition/source-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { explain } from '../../jobs/errors.ts';
import type { JobFix, Setting } from '../../jobs/fixes.ts';
import { nameSources } from '../../jobs/plan/source-names.ts';
import { SelectField, TextField } from '../controls/fields.tsx';
import type { Fixer } from './fixer.ts';
import { KEYS, readValue } from './keys.ts';
import { lacksColumn, type Offer } from './offers.ts';

/** What the job has at present where a setting would go. */
function statedValue(definition: Definition, { key }: Setting, column: string, at: number | undefined): string {
  if (key === 'exclude' || key === 'csv.nulls') return '';
  const section = valueAt(allSources(definition.sources ?? [])[at ?? -1] ?? definition, key);
  const stated = KEYS[key].perColumn ? entryOf(section, column) : section;
  return Array.isArray(stated) ? stated.join(', ') : (literalText(stated as Literal | undefined) ?? '');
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
  const open = fix.kind === 'set' && (fix.value === undefined || lacksColumn(fix)) ? fix : undefined;
  const field = open && KEYS[open.key];
  const knownColumn = open?.column ?? (open?.value === undefined ? diagnostic.column : undefined);
  const [at, setAt] = useState(offer.at);
  const [column, setColumn] = useState(knownColumn ?? '');
  const stated = open ? statedValue(definition, open, column, at) : '';
  const [text, setText] = useState(
    String(open?.value ?? (open?.key === 'csv.nulls' ? (diagnostic.value ?? '') : stated)),
  );
  const [problem, setProblem] = useState<string>();
  const asksSource = needsSource(definition, fix) && offer.at === undefined;
  const isFilled = !(asksSource && at === undefined) && !(open && text === '') && !(field?.perColumn && column === '');

  const entry = field?.perColumn && column;

  function chooseSource(place: string): void {
    const next = place === '' ? undefined : Number(place);
    setAt(next);
    if (open && text === stated) setText(statedValue(definition, open, column, next));
  }

  function apply(): void {
    if (isFilled) change(open ? { ...open, value: readValue(open.key, text), column: entry } : fix);
  }

  function change(chosen: JobFix): void {
    const mended = applyFix(definition, chosen, at);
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
        <SelectField label="Source" value={`${at ?? ''}`} options={sourceOptions(definition)} onChange={chooseSource} />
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
      {open && stated !== '' && !field?.isNeeded && (
        <button type="button" onClick={() => change({ ...open, kind: 'unset', column: entry })}>
          Clear
        </button>
      )}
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
