import type { Held } from '../../../jobs/records/target-view.ts';
import type { Names } from '../../controls/name-list.tsx';
import type { Settings } from '../draft.ts';
import type { Targeted } from './target-settings.ts';

/** What each part of the dialog is given. */
export interface Fields {
  settings: Targeted;
  onChange(change: Settings): void;
  /** Those of the result. */
  columns: Names;
  /** What the target holds, once it is known to exist. */
  held: Held | undefined;
}
