import { datasetNameOf, datasetNameSchema } from '../../../jobs/definition/dataset-name.ts';
import { Check, TextField } from '../../controls/fields.tsx';
import { rejectsFor } from '../draft.ts';
import { storedDraft } from '../editor.ts';
import { Fold } from './fold.tsx';
import type { Fields } from './form-state.ts';

function placeProblem(errorsInto: string, target: string): string | undefined {
  if (errorsInto === target) return 'It must be another dataset than the target.';
  const issue = datasetNameSchema.safeParse(errorsInto).error?.issues[0];
  return issue && `It ${issue.message}.`;
}

export function RejectFields({ settings, onChange }: Fields) {
  const { errorsInto, badFiles, target } = settings;
  const place = errorsInto ?? rejectsFor(storedDraft.get());
  const what = badFiles ? 'rows and files' : 'rows';
  return (
    <Fold title="Bad rows and files" summary={[errorsInto && `${what} go to ${errorsInto}`]}>
      <small className="muted">A row or a file that cannot be read fails the run, unless it is set aside.</small>
      <Check
        label="Set bad rows aside"
        value={errorsInto !== undefined}
        onChange={(on) => onChange(on ? { errorsInto: place } : { errorsInto: undefined, badFiles: undefined })}
      />
      <Check
        label="Set bad files aside too"
        value={badFiles !== undefined}
        onChange={(on) => onChange(on ? { errorsInto: place, badFiles: 'setAside' } : { badFiles: undefined })}
      />
      {errorsInto !== undefined && (
        <TextField
          label="Dataset for what is set aside"
          value={errorsInto}
          onChange={(next) => onChange({ errorsInto: next })}
          problem={placeProblem(errorsInto, datasetNameOf(target))}
        />
      )}
    </Fold>
  );
}
