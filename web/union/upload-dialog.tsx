import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { groupBy, unique } from '../../jobs/collections.ts';
import { datasetNameOf, splitDatasetName } from '../../jobs/definition/dataset-name.ts';
import { bytesInWords, count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check, SelectField, TextField } from '../controls/fields.tsx';
import { datasetList } from '../datasets/dataset-queries.ts';
import { Fixing } from '../fixes/fixer.ts';
import { api, queries } from '../shell/session.ts';
import { edit, storedDraft } from './editor.ts';
import { nameProblem, type Place, PlaceFields } from './place-fields.tsx';
import { SheetsDialog } from './sheets-dialog.tsx';
import { type Chosen, datasetFor, isOnCanvas, type Uploaded, withUpload } from './uploads.ts';

/** Patterns mind the letter case, and many exports name their files in capitals. */
const MEMBERS = [
  ['', 'All files'],
  ['*.{csv,CSV,tsv,TSV}', 'Only CSV files'],
  ['*.{json,JSON,jsonl,JSONL,ndjson,NDJSON}', 'Only JSON files'],
  ['*.{parquet,PARQUET}', 'Only Parquet files'],
  ['*.{xlsx,XLSX,xlsm,XLSM}', 'Only workbooks'],
] as const;

const archiveEndingOf = ({ name }: File) => /\.zip$/i.exec(name)?.[0];

/** The pattern for these members, if the files are archives that one pattern can reach. */
function patternFor(files: File[], members: string): string | undefined {
  const [ending, ...others] = unique(files.map(archiveEndingOf));
  return members && ending && others.length === 0 ? `*${ending}/**/${members}` : undefined;
}

async function lookInto(source: Uploaded['source'], signal: AbortSignal): Promise<Uploaded> {
  const sheets = await api().sheets({ sources: [source] }, signal);
  return { source, sheets: sheets.filter(({ hidden }) => !hidden).map(({ name }) => name) };
}

/** It is aborted when the dialog goes, whether by Cancel, by Escape or by leaving the page. */
function useLifetime(): AbortSignal {
  const [lifetime] = useState(() => new AbortController());
  useEffect(() => () => lifetime.abort(), [lifetime]);
  return lifetime.signal;
}

export function UploadDialog({ files, into, onClose }: Chosen & { onClose(): void }) {
  const given = into === undefined ? undefined : splitDatasetName(into);
  const known = new Set(useQuery(datasetList).data?.map(({ name }) => name));
  const [place, setPlace] = useState<Place>(given ?? { workspace: 'main', collection: 'uploads' });
  const [entries, setEntries] = useState(() =>
    files.map((file) => ({ file, dataset: given?.dataset ?? datasetFor(file) })),
  );
  const [members, setMembers] = useState('');
  const [overwrite, setOverwrite] = useState(false);
  const [sent, setSent] = useState<File[]>([]);
  const [toChoose, setToChoose] = useState<Uploaded[]>([]);
  const signal = useLifetime();
  const fullName = (dataset: string) => datasetNameOf({ ...place, dataset });
  const ask = (uploads: Uploaded[]) => (uploads.length > 0 ? setToChoose(uploads) : onClose());

  /** Leave that is given beside a refusal holds for that one file. */
  async function send(permitted: File | undefined): Promise<Uploaded[]> {
    for (const { file, dataset } of entries.filter((entry) => !sent.includes(entry.file))) {
      await api().upload(fullName(dataset), file.name, file, overwrite || file === permitted, signal);
      setSent((earlier) => [...earlier, file]);
    }
    const withSeveralSheets: Uploaded[] = [];
    for (const [dataset, group] of groupBy(entries, (entry) => fullName(entry.dataset))) {
      if (isOnCanvas(storedDraft.get(), dataset)) continue;
      const own = group.map(({ file }) => file);
      const uploaded = await lookInto({ dataset, files: patternFor(own, members) }, signal);
      if (uploaded.sheets.length > 1) withSeveralSheets.push(uploaded);
      else edit((draft) => withUpload(draft, uploaded), signal);
    }
    return withSeveralSheets;
  }

  // The files before one that failed, or was cancelled, are there.
  const upload = useMutation({ mutationFn: send, onSuccess: ask, onError: () => void queries.invalidateQueries() });
  const overwriteRefused = () => upload.mutate(files.find((file) => !sent.includes(file)));

  /** A refusal goes with its name, or its button would overwrite a file in another dataset. */
  function rename(change: () => void): void {
    upload.reset();
    change();
  }

  const [choosing, ...later] = toChoose;
  if (choosing) return <SheetsDialog key={choosing.source.dataset} uploaded={choosing} onClose={() => ask(later)} />;

  const existing = entries.some(({ file, dataset }) => !sent.includes(file) && known.has(fullName(dataset)));
  const hintOf = (file: File, dataset: string) =>
    bytesInWords(file.size) + (known.has(fullName(dataset)) ? ', added to the existing dataset' : '');
  return (
    <Fixing value={{ permit: overwriteRefused }}>
      <Dialog
        title={`Upload ${count(files.length, 'file')}`}
        action={
          upload.isPending ? `Uploading ${Math.min(files.length, sent.length + 1)} of ${files.length}…` : 'Upload'
        }
        busy={upload.isPending}
        error={upload.error}
        onSubmit={() => upload.mutate(undefined)}
        onClose={onClose}
      >
        <fieldset className="field" disabled={upload.isPending || sent.length > 0}>
          <PlaceFields place={place} onChange={(change) => rename(() => setPlace({ ...place, ...change }))} />
        </fieldset>
        {entries.map(({ file, dataset }, at) => (
          <TextField
            key={file.name}
            label={`Dataset for ${file.name}`}
            value={dataset}
            onChange={(name) => rename(() => setEntries(entries.with(at, { file, dataset: name })))}
            hint={sent.includes(file) ? 'Uploaded.' : hintOf(file, dataset)}
            problem={nameProblem(dataset)}
            readOnly={upload.isPending}
            disabled={sent.includes(file)}
            required
          />
        ))}
        {files.length > 1 && <p className="muted">Files that are given the same name go into one dataset.</p>}
        {files.some(archiveEndingOf) && (
          <SelectField<string>
            label="Read from archives"
            hint="It applies to a dataset that gets only archives."
            value={members}
            options={MEMBERS}
            onChange={setMembers}
          />
        )}
        {existing && <Check label="Overwrite all files of the same name" value={overwrite} onChange={setOverwrite} />}
      </Dialog>
    </Fixing>
  );
}
