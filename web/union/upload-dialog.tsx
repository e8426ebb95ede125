import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { groupBy } from '../../jobs/collections.ts';
import { datasetNameOf } from '../../jobs/definition/dataset-name.ts';
import { bytesInWords, count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check, SelectField, TextField } from '../controls/fields.tsx';
import { datasetList } from '../datasets/dataset-queries.ts';
import { Fixing } from '../fixes/fixer.ts';
import { api, queries } from '../shell/session.ts';
import { edit } from './editor.ts';
import { nameProblem, PlaceFields } from './place-fields.tsx';
import { SheetsDialog } from './sheets-dialog.tsx';
import { datasetFor, type Uploaded, withUpload } from './uploads.ts';

const MEMBERS = [
  ['', 'All files'],
  ['*.csv', 'Only CSV files'],
  ['*.{json,jsonl,ndjson}', 'Only JSON files'],
  ['*.parquet', 'Only Parquet files'],
  ['*.{xlsx,xlsm}', 'Only workbooks'],
] as const;

const isArchive = ({ name }: File) => /\.zip$/i.test(name);

/** `members` is a pattern for the names within the dataset's archives, or empty for all its files. */
async function lookInto(dataset: string, members: string, signal: AbortSignal): Promise<Uploaded> {
  const source = members ? { path: `${(await api().dataset(dataset)).location}*.zip/**/${members}` } : { dataset };
  const sheets = await api().sheets({ sources: [source] }, signal);
  return { dataset, source, sheets: sheets.filter(({ hidden }) => !hidden).map(({ name }) => name) };
}

/** It is aborted when the dialog goes, whether by Cancel, by Escape or by leaving the page. */
function useLifetime(): AbortSignal {
  const [lifetime] = useState(() => new AbortController());
  useEffect(() => () => lifetime.abort(), [lifetime]);
  return lifetime.signal;
}

export function UploadDialog({ files, onClose }: { files: File[]; onClose(): void }) {
  const known = new Set(useQuery(datasetList).data?.map(({ name }) => name));
  const [place, setPlace] = useState({ workspace: 'main', collection: 'uploads' });
  const [entries, setEntries] = useState(() => files.map((file) => ({ file, dataset: datasetFor(file) })));
  const [members, setMembers] = useState('');
  const [overwrite, setOverwrite] = useState(false);
  const [sent, setSent] = useState<File[]>([]);
  const [toChoose, setToChoose] = useState<Uploaded[]>([]);
  const signal = useLifetime();
  const fullName = (dataset: string) => datasetNameOf({ ...place, dataset });
  const ask = (uploads: Uploaded[]) => (uploads.length > 0 ? setToChoose(uploads) : onClose());

  async function send(): Promise<Uploaded[]> {
    const withSeveralSheets: Uploaded[] = [];
    for (const [name, own] of groupBy(entries, ({ dataset }) => fullName(dataset))) {
      for (const { file } of own.filter((entry) => !sent.includes(entry.file))) {
        await api().upload(name, file.name, file, overwrite, signal);
        setSent((earlier) => [...earlier, file]);
      }
      const uploaded = await lookInto(name, own.every(({ file }) => isArchive(file)) ? members : '', signal);
      if (uploaded.sheets.length > 1) withSeveralSheets.push(uploaded);
      else edit((draft) => withUpload(draft, uploaded), signal);
    }
    return withSeveralSheets;
  }

  // The files before one that failed, or was cancelled, are there.
  const upload = useMutation({ mutationFn: send, onSuccess: ask, onError: () => void queries.invalidateQueries() });
  function sendOver(): void {
    // The upload reads the tick, so that must be rendered first.
    flushSync(() => setOverwrite(true));
    upload.mutate();
  }
  const [choosing, ...later] = toChoose;
  if (choosing) return <SheetsDialog key={choosing.dataset} uploaded={choosing} onClose={() => ask(later)} />;

  const existing = entries.some(({ file, dataset }) => !sent.includes(file) && known.has(fullName(dataset)));
  const hintOf = (file: File, dataset: string) =>
    bytesInWords(file.size) + (known.has(fullName(dataset)) ? ', added to the existing dataset' : '');
  return (
    <Fixing value={{ permit: sendOver }}>
      <Dialog
        title={`Upload ${count(files.length, 'file')}`}
        action={
          upload.isPending ? `Uploading ${Math.min(files.length, sent.length + 1)} of ${files.length}…` : 'Upload'
        }
        busy={upload.isPending}
        error={upload.error}
        onSubmit={upload.mutate}
        onClose={onClose}
      >
        <fieldset className="field" disabled={sent.length > 0}>
          <PlaceFields place={place} onChange={(change) => setPlace({ ...place, ...change })} />
        </fieldset>
        {entries.map(({ file, dataset }, at) => (
          <TextField
            key={file.name}
            label={`Dataset for ${file.name}`}
            value={dataset}
            onChange={(name) => setEntries(entries.with(at, { file, dataset: name }))}
            hint={sent.includes(file) ? 'Uploaded.' : hintOf(file, dataset)}
            problem={nameProblem(dataset)}
            disabled={sent.includes(file)}
            required
          />
        ))}
        {files.length > 1 && <p className="muted">Files that are given the same name go into one dataset.</p>}
        {files.some(isArchive) && (
          <SelectField<string>
            label="Read from archives"
            hint="It applies to a dataset that gets only archives."
            value={members}
            options={MEMBERS}
            onChange={setMembers}
          />
        )}
        {existing && <Check label="Overwrite files of the same name" value={overwrite} onChange={setOverwrite} />}
      </Dialog>
    </Fixing>
  );
}
