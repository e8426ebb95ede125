import type { HeldFile } from '../../jobs/records/input-files.ts';
import type { DatasetView } from '../../jobs/records/reports.ts';
import { escapeGlob } from '../controls/glob.ts';
import { Empty } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords, timeInWords, windowInWords } from '../controls/wording.ts';
import { runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { contentKeyOf } from './dataset-queries.ts';
import { Paged } from './paged.tsx';

/** Any piece of a path finds it, and only * and ? are wildcards. */
function globOf(search: string): string | undefined {
  const piece = escapeGlob(search.trim());
  return piece ? `*${piece}*`.replace(/^\*+|\*+$/g, '*').replace(/^\*\//, '') : undefined;
}

function FileName({ file, deliveredAs, window }: HeldFile) {
  return (
    <span className="long-name">
      {file}
      {deliveredAs && <small className="muted"> (delivered as {deliveredAs})</small>}
      {window && <small className="muted"> (for {windowInWords(window)})</small>}
    </span>
  );
}

function Status({ status, reason }: HeldFile) {
  if (status !== 'set aside') return status;
  return (
    <span className="long-name">
      <span className="badge notice">{status}</span> <small className="muted">{reason}</small>
    </span>
  );
}

const IMPORTED = {
  file: (file: HeldFile) => <FileName {...file} />,
  changed: ({ time }: HeldFile) => timeInWords(time),
};

const LOADED = {
  file: IMPORTED.file,
  status: (file: HeldFile) => <Status {...file} />,
  'rows read': ({ read }: HeldFile) => amountInWords(read),
  'rows given': ({ rows }: HeldFile) => amountInWords(rows),
  run: ({ run, time }: HeldFile) => run && <a href={runHref(run)}>{timeInWords(time)}</a>,
};

export function InputFiles({ view, search }: { view: DatasetView; search: string }) {
  const { name, kind } = view;
  const match = globOf(search);
  return (
    <Paged queryKey={['files', ...contentKeyOf(view), match]} load={(page) => api().files(name, { ...page, match })}>
      {({ files }) =>
        files.length === 0 ? (
          <Empty title={match ? 'No file matches' : 'It was made from no file'} />
        ) : (
          <Table rows={files} numbers={['rows read', 'rows given']} columns={kind === 'plain' ? IMPORTED : LOADED} />
        )
      }
    </Paged>
  );
}
