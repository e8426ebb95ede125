import { createContext } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Permit, Refill } from '../../jobs/fixes.ts';

/** What a part of the page can do about the diagnostics that are shown within it. A fix that it cannot take gets no control. */
export interface Fixer {
  /** The job that they are about, and what takes it once a fix is applied. */
  job?: { definition: Definition; change(mended: Definition): void } | undefined;
  permit?: ((fix: Permit) => void) | undefined;
  /** Asks for files to put into this dataset. */
  upload?: ((dataset: string) => void) | undefined;
  backfill?: ((fix: Refill) => void) | undefined;
}

export const Fixing = createContext<Fixer>({});
