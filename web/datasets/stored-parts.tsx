import type { DatasetView } from '../../jobs/records/reports.ts';
import { bytesInWords } from '../../jobs/wording.ts';
import { Empty } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords } from '../controls/wording.ts';
import { api } from '../shell/session.ts';
import { Paged } from './paged.tsx';

const NUMBERS = ['parts', 'rows', 'size'];
const SIZES = {
  rows: ({ rows }: { rows: number }) => amountInWords(rows),
  size: ({ bytes }: { bytes: number }) => bytesInWords(bytes),
};

export function Parts({ view: { name, version } }: { view: DatasetView }) {
  return (
    <Paged queryKey={['parts', name, version]} load={(page) => api().parts(name, page)}>
      {({ parts }) =>
        parts.length === 0 ? (
          <Empty title="This version has no parts" />
        ) : (
          <Table
            rows={parts}
            numbers={NUMBERS}
            columns={{ part: (part) => <span className="long-name">{part.name}</span>, ...SIZES }}
          />
        )
      }
    </Paged>
  );
}

function Values({ columns, values }: { columns: string[]; values: (string | null)[] }) {
  return columns.map((column, at) => (
    <span key={column} className="long-name">
      <span className="muted">{column} = </span>
      {values[at] === '' ? <i className="null">empty text</i> : (values[at] ?? <i className="null">null</i>)}
    </span>
  ));
}

export function Partitions({ view: { name, version, partitionBy } }: { view: DatasetView }) {
  return (
    <Paged queryKey={['partitions', name, version]} load={(page) => api().partitions(name, page)}>
      {({ partitions }) =>
        partitions.length === 0 ? (
          <Empty title="This version has no partitions" />
        ) : (
          <Table
            rows={partitions}
            numbers={NUMBERS}
            columns={{
              partition: ({ values }) => <Values columns={partitionBy} values={values} />,
              parts: ({ parts }) => amountInWords(parts),
              ...SIZES,
            }}
          />
        )
      }
    </Paged>
  );
}
