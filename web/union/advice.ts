import type { Source } from '../../jobs/definition/source-schema.ts';
import type { Finding } from '../../jobs/records/reports.ts';

// A finding holds neither its source nor the keys that it advises, so they are read from its message, here only.

export const isAbout = ({ message }: Finding, source: Source): boolean =>
  message.includes(source.path ?? `${source.dataset}/`);
export const advisesOnCsv = ({ message }: Finding): boolean => message.includes('"csv: {');
export const advisesErrorsInto = ({ message }: Finding): boolean => message.includes('"errorsInto"');
