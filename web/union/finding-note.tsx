import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { DiagnosticNote } from '../fixes/diagnostic-note.tsx';

export type Toned = Diagnostic & { tone: 'error' | 'notice' };

export const FindingNote = ({ tone, ...finding }: Toned) => <DiagnosticNote tone={tone} diagnostic={finding} />;
