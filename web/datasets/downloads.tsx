import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { splitDatasetName } from '../../jobs/definition/dataset-name.ts';
import { hasCode } from '../../jobs/errors.ts';
import type { DownloadFormat } from '../../jobs/records/reports.ts';
import { ActionButton } from '../controls/action-button.tsx';
import { Note } from '../controls/note.tsx';
import { Problem } from '../controls/states.tsx';
import { api } from '../shell/session.ts';

/** Safari reads the address only some time after the click. */
const KEEP_FILE_MILLIS = 60_000;

const BUTTONS = {
  xlsx: { label: 'Download workbook', title: 'An Excel workbook, in which text stays text and dates are dates.' },
  csv: { label: 'Download CSV', title: 'One CSV file for a spreadsheet. Text that looks like a formula stays text.' },
};

type Download = UseMutationResult<void, Error, DownloadFormat>;

/** A plain link could not carry the pass, so the file is fetched and then handed to the browser. */
async function save(name: string, format: DownloadFormat): Promise<void> {
  const reply = await api().download(name, format);
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await reply.blob());
  link.download = `${splitDatasetName(name).dataset}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_FILE_MILLIS);
}

export const useDownload = (name: string): Download =>
  useMutation({ mutationFn: (format: DownloadFormat) => save(name, format) });

export function DownloadButton({ download, format }: { download: Download; format: DownloadFormat }) {
  const { label, title } = BUTTONS[format];
  return (
    <ActionButton
      className={format === 'csv' ? 'primary' : undefined}
      title={title}
      busy={download.isPending}
      onPress={() => download.mutate(format)}
    >
      {download.isPending && download.variables === format ? 'Preparing…' : label}
    </ActionButton>
  );
}

/** What is too much for a sheet still fits a CSV file. */
export function DownloadProblem({ download }: { download: Download }) {
  const { error, variables } = download;
  if (!error || variables !== 'xlsx' || !hasCode(error, 'limit')) return <Problem error={error} />;
  return (
    <Note tone="error" action={<DownloadButton download={download} format="csv" />}>
      {error.message}
    </Note>
  );
}
