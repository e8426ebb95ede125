import type { Definition } from '../../../jobs/definition/job-schema.ts';
import { definitionOf, type Settings, withSettings } from '../draft.ts';
import { edit } from '../editor.ts';
import { withMended } from '../with-mended.ts';

export const editSettings = (change: Settings): void => edit((draft) => withSettings(draft, change));

export const editJob = (change: (definition: Definition) => Definition): void =>
  edit((draft) => withMended(draft, change(definitionOf(draft))));

export const unusableName = (name: string): string | false =>
  name === '__proto__' && 'A job cannot name a column called __proto__.';
