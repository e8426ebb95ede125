import { type Diagnostic, render, type Term, wordingOf } from '../../jobs/diagnostics.ts';
import type { Command, Fix, Permit, Removal, Setting } from '../../jobs/fixes.ts';
import { KEYS } from './keys.ts';

const PERMITS: Record<Permit['permission'], string> = {
  force: 'Run all the same',
  allowMissing: 'Run without the missing files',
  reload: 'Read the files again',
  overwrite: 'Overwrite',
};

const COMMANDS: Record<Command['command'], string> = {
  'datasets delete': 'Go to delete',
  'datasets import': 'Upload files to',
  'datasets restore': 'Go to restore',
  'datasets versions': 'Versions of',
  'jobs delete': 'Go to delete',
  'jobs pause': 'Go to pause',
  'jobs show': 'Open',
  'jobs trigger': 'Go to run',
};

const ONCE = ', in a one-time run';

function settingLabel({ key, value }: Pick<Setting, 'key' | 'value'>): string {
  const { label, values } = KEYS[key];
  if (value === undefined || key === 'errorsInto') return label;
  if (key === 'rename') return `Rename a column to ${value}`;
  if (key === 'exclude') return `Leave out ${value}`;
  return new Map(Object.entries(values ?? {})).get(String(value)) ?? `${label}: ${value}`;
}

function removalLabel({ key, column }: Removal): string {
  const { label, without } = KEYS[key];
  if (column !== undefined) return `Clear ${column} from ${label}`;
  return without ?? `Clear ${label}`;
}

/** The words on a fix's control. */
export function labelOf(fix: Fix): string {
  switch (fix.kind) {
    case 'set':
      return settingLabel(fix) + (fix.once ? ONCE : '');
    case 'unset':
      return removalLabel(fix) + (fix.once ? ONCE : '');
    case 'type':
      return `${fix.type === 'text' ? 'Keep' : 'Read'} as ${fix.type}`;
    case 'rename':
      return `${fix.source ? 'Merge into' : 'Rename to'} ${fix.to}`;
    case 'keepCommon':
      return 'Keep only shared columns';
    case 'permit':
      return PERMITS[fix.permission];
    case 'backfill':
      return 'Backfill';
    case 'command':
      return `${COMMANDS[fix.command]} ${fix.name}`;
  }
}

function asControl(term: Term): string {
  if (term.kind === 'jobOnly') return term.text;
  return `“${term.kind === 'mention' || term.kind === 'unset' ? settingLabel(term) : labelOf(term)}”`;
}

/** A diagnostic's message, naming the page's controls where it would name the keys of a job file. */
export const pageWordsOf = (found: Diagnostic): string => render(wordingOf(found), asControl);

/** A text that may quote some of these diagnostics, such as a line of a run's log. */
export const inPageWords = (text: string, diagnostics: readonly Diagnostic[] = []): string =>
  diagnostics.reduce((words, found) => words.replace(found.message, () => pageWordsOf(found)), text);
