import { type ReactNode, useMemo } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { useMay } from '../shell/role.tsx';
import { useStored } from '../shell/stored.ts';
import { definitionOf } from '../union/draft.ts';
import { editJob, storedDraft } from '../union/editor.ts';
import { Fixing } from './fixer.ts';

const change = (mended: Definition) => editJob(() => mended);

/** Lets the diagnostics within it change the draft, and ask for the files of a dataset that it lacks. */
export function DraftFixes({ onUpload, children }: { onUpload(dataset: string): void; children: ReactNode }) {
  const draft = useStored(storedDraft);
  const upload = useMay('upload') ? onUpload : undefined;
  const fixer = useMemo(() => ({ job: { definition: definitionOf(draft), change }, upload }), [draft, upload]);
  return <Fixing value={fixer}>{children}</Fixing>;
}
