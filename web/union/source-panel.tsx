import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { parseExpression } from '../../jobs/expressions/parse.ts';
import { listed } from '../../jobs/wording.ts';
import { SelectField, TextField } from '../controls/fields.tsx';
import { Form } from '../controls/form.tsx';
import { Icon } from '../controls/icon.tsx';
import { Note } from '../controls/note.tsx';
import { datasetList } from '../datasets/dataset-queries.ts';
import { ColumnPicker } from './column-picker.tsx';
import { zoneOf } from './date-range.ts';
import {
  type Card,
  connectedCards,
  type Draft,
  nameOf,
  originOf,
  withConnection,
  withOrder,
  withoutCard,
  withoutConnection,
} from './draft.ts';
import { edit, editSource } from './editor.ts';
import { FileFields, SheetField, VersionField } from './file-fields.tsx';
import { SourceEntries } from './source-entries.tsx';
import { SourceProblems } from './source-problems.tsx';
import { useSheets, useSourcePlans } from './source-queries.ts';
import { TimeFields } from './time-fields.tsx';

const READING_KEYS = ['csv', 'files', 'fromPath', 'minFiles', 'optional'] as const;
const SHOWN_KEYS: (keyof Source)[] = [
  ...(['dataset', 'path', 'table', 'rows', 'sources', 'name', 'version', 'sheet'] as const),
  ...(['time', 'columns', 'exclude', 'where', 'rename', 'types', 'add'] as const),
  ...READING_KEYS,
];

/** A panel that a button has opened takes the focus, and gives it back. A node keeps it, to be moved or deleted. */
function takeFocus(panel: HTMLElement | null): (() => void) | undefined {
  const opener = document.activeElement;
  if (!(opener instanceof HTMLButtonElement)) return undefined;
  panel?.focus();
  return () =>
    queueMicrotask(() => (opener.isConnected ? opener : document.querySelector<HTMLElement>('.react-flow'))?.focus());
}

function SourceFields({ draft, card }: { draft: Draft; card: Card }) {
  const { source } = card;
  const change = (next: Source) => editSource(card.id, next);
  const { bare, unfiltered } = useSourcePlans(source, draft.settings.in);
  const isPublished = useQuery(datasetList).data?.some(
    ({ name, kind }) => name === source.dataset && kind === 'published',
  );
  const hasFiles = !source.rows && !source.sources && !isPublished;
  const sheets = useSheets(source, draft.settings.in);
  const [showsReading, setShowsReading] = useState(READING_KEYS.some((key) => source[key] !== undefined));
  const isUnreadable = sheets.length === 0 && bare !== undefined && bare.conflicts.length > 0;
  if (isUnreadable && !showsReading) setShowsReading(true);
  const order = connectedCards(draft);
  const filter = source.where ? parseExpression(source.where) : undefined;
  const kept = Object.entries(source).flatMap(([key, value]) =>
    value === undefined || SHOWN_KEYS.includes(key as keyof Source) ? [] : key,
  );
  return (
    <div className="panel-body stack">
      {(sheets.length > 0 || source.sheet !== undefined) && <SheetField card={card} sheets={sheets} />}
      {(isPublished || source.version !== undefined) && <VersionField card={card} />}
      {unfiltered && <TimeFields card={card} columns={unfiltered.columns} zone={zoneOf(draft)} />}
      {bare && <ColumnPicker all={bare.columns} picked={source} onChange={change} />}
      <TextField
        label="Filter"
        className="code"
        placeholder="amount > 0 and country = 'DE'"
        value={source.where ?? ''}
        onChange={(where) => change({ where: where || undefined })}
        hint="Only rows for which this is true are taken. It may use columns that are left out."
        problem={filter?.kind === 'fault' && filter.message}
      />
      <SourceEntries card={card} />
      {card.connected && order.length > 1 && (
        <SelectField
          label="Place among the sources"
          value={`${order.indexOf(card)}`}
          options={order.map((_, at) => [`${at}`, `${at + 1} of ${order.length}`] as const)}
          onChange={(place) => edit((current) => withOrder(current, card, Number(place)))}
        />
      )}
      <TextField
        label="Source name"
        placeholder={nameOf({ ...source, name: undefined })}
        maxLength={200}
        value={source.name ?? ''}
        onChange={(name) => change({ name: name || undefined })}
      />
      {hasFiles && (
        <details open={showsReading}>
          <summary>Reading its files</summary>
          <div className="stack">
            <FileFields card={card} files={bare?.sources.flatMap(({ files }) => files) ?? []} />
          </div>
        </details>
      )}
      {kept.length > 0 && <Note tone="info">Kept from the job file: {listed(kept, 20)}.</Note>}
    </div>
  );
}

export function SourcePanel({ draft, card, onClose }: { draft: Draft; card: Card; onClose(): void }) {
  const toggle = card.connected ? withoutConnection : withConnection;
  return (
    <aside
      ref={takeFocus}
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
      className="side-panel"
      aria-label={`Source ${nameOf(card.source)}`}
    >
      <Form onSubmit={onClose}>
        <header>
          <div className="grow">
            <h2>{nameOf(card.source)}</h2>
            <small className="muted">{originOf(card.source)}</small>
          </div>
          <button type="button" className="quiet" aria-label="Close" onClick={onClose}>
            <Icon name="close" />
          </button>
        </header>
        <SourceFields draft={draft} card={card} />
        <SourceProblems draft={draft} card={card} />
        <footer>
          <button type="button" className="danger" onClick={() => edit((current) => withoutCard(current, card.id))}>
            Remove
          </button>
          <button type="button" onClick={() => edit((current) => toggle(current, card.id))}>
            {card.connected ? 'Disconnect' : 'Connect'}
          </button>
          <span className="grow" />
          <button type="submit" className="primary">
            Done
          </button>
        </footer>
      </Form>
    </aside>
  );
}
