import { nameColumns } from '../../../jobs/cells/column-names.ts';
import { addByKey, type Profile } from '../../../jobs/cells/profile.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { must } from '../../../jobs/errors.ts';
import { listed, quoted } from '../../../jobs/wording.ts';
import type { FileFormat, Inspection, JsonFormat } from '../inspection.ts';

const RENAMED = 'keys_renamed';

export const jsonFormatOf = ({ format }: { format?: FileFormat | undefined }): JsonFormat =>
  must(format?.kind === 'jsonl' ? format : undefined);

/** The inspection of a file whose rows have shown these profiles, with a column for each key. */
export function withKeys(file: Inspection, shown: Profile[][]): Inspection {
  const profiles = shown.reduce(addByKey, []);
  const keys = profiles.map(({ key }) => must(key));
  const { names, numbered } = nameColumns(keys, keys.length);
  const renamed = numbered.map((name) => `${quoted(must(keys[names.indexOf(name)]))} is ${name}`);
  const notice = diagnostic(RENAMED, `has keys that look the same, so ${listed(renamed)}.`);
  return {
    ...file,
    format: { ...jsonFormatOf(file), keys },
    columns: profiles.map((profile, at) => ({ kind: 'cells', name: must(names[at]), profile })),
    notices: [...file.notices.filter(({ code }) => code !== RENAMED), ...(renamed.length > 0 ? [notice] : [])],
  };
}
