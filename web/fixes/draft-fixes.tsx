import { type ReactNode, useMemo } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { useStored } from '../shell/stored.ts';
import { definitionOf } from '../union/draft.ts';
import { edit, storedDraft } from '../union/editor.ts';
import { withMended } from '../union/with-mended.ts';
import { Fixing } from './fixer.ts';

/** Lets the diagnostics within it change the draft. */
export function DraftFixes({ children }: { children: ReactNode }) {
  const draft = useStored(storedDraft);
  const fixer = useMemo(() => {
    const change = (mended: Definition) => edit((current) => withMended(current, mended));
    return { job: { definition: definitionOf(draft), change } };
  }, [draft]);
  return <Fixing value={fixer}>{children}</Fixing>;
}
