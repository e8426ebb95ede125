import { useQuery } from '@tanstack/react-query';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { advisesOnCsv } from '../../jobs/diagnostics.ts';
import { parseExpression } from '../../jobs/expressions/parse.ts';
import { listed } from '../../jobs/wording.ts';
import { SelectField, TextField } from '../controls/fields.tsx';
import { Form } from '../controls/form.tsx';
import { Icon } from '../controls/icon.tsx';
import { Loaded, Note } from '../controls/states.tsx';
import { api } from '../shell/session.ts';
import { ColumnPicker } from './column-picker.tsx';
import { CsvFields } from './csv-fields.tsx';
import {
  type Card,
  connectedCards,
  type Draft,
  nameOf,
  withCard,
  withEntry,
  withOrder,
  withoutCard,
  withoutConnection,
  withShaping,
} from './draft.ts';
import { edit } from './editor.ts';
import { originOf } from './graph.ts';
import { TimeFields } from './time-fields.tsx';

const SHOWN = [
  'dataset',
  'path',
  'table',
  'rows',
  'sources',
  'name',
  'time',
  'columns',
  'exclude',
  'where',
  'csv',
  'rename',
];

/** The columns that the source has before it is shaped. */
function useColumns({ columns, exclude, rename, types, time, where, summarize, ...bare }: Source, place?: string) {
  const union = { sources: [bare], in: place };
  return useQuery({ queryKey: ['plan', union], queryFn: ({ signal }) => api().plan(union, signal) });
}

/** A panel that a button has opened takes the focus, and gives it back. A node keeps it, to be moved or deleted. */
function takeFocus(panel: HTMLElement | null): (() => void) | undefined {
  const opener = document.activeElement;
  if (!(opener instanceof HTMLButtonElement)) return undefined;
  panel?.focus();
  return () => queueMicrotask(() => opener.focus());
}

export function SourcePanel({ draft, card, onClose }: { draft: Draft; card: Card; onClose(): void }) {
  const { source } = card;
  const change = (next: Source) => edit((current) => withCard(current, card.id, { source: withShaping(source, next) }));
  const plan = useColumns(source, draft.settings.in);
  const order = connectedCards(draft);
  const renamed = (plan.data?.columns ?? []).map(({ name, type }) => ({
    name: Object.entries(source.rename ?? {}).find(([from]) => from === name)?.[1] ?? name,
    type,
  }));
  const filter = source.where ? parseExpression(source.where) : undefined;
  const hidden = Object.keys(source).filter((key) => !SHOWN.includes(key));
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
            <small className="muted">{originOf(source)}</small>
          </div>
          <button type="button" className="quiet" aria-label="Close" onClick={onClose}>
            <Icon name="close" />
          </button>
        </header>
        <div className="panel-body stack">
          <TimeFields
            time={source.time}
            onChange={(time) => change({ time })}
            columns={renamed}
            zone={draft.settings.timezone ?? 'UTC'}
          />
          <Loaded query={plan}>
            {({ columns, conflicts }) => (
              <>
                {conflicts[0] && <Note tone="error">{conflicts[0].message}</Note>}
                <ColumnPicker all={columns} picked={source} onChange={change} />
              </>
            )}
          </Loaded>
          <TextField
            label="Filter"
            className="code"
            placeholder="amount > 0 and country = 'DE'"
            value={source.where ?? ''}
            onChange={(where) => change({ where: where || undefined })}
            hint="Only rows for which this is true are taken."
            problem={filter?.kind === 'fault' && filter.message}
          />
          {Object.entries(source.rename ?? {}).map(([from, to]) => (
            <div key={from} className="row centred">
              <span className="grow">{`${from} is renamed to ${to}`}</span>
              <button
                type="button"
                className="small"
                onClick={() => change({ rename: withEntry(source.rename, from, undefined) })}
              >
                Undo
              </button>
            </div>
          ))}
          {card.connected && order.length > 1 && (
            <SelectField
              label="Place among the sources"
              value={`${order.indexOf(card)}`}
              options={order.map((_, at) => [`${at}`, `${at + 1} of ${order.length}`] as const)}
              onChange={(place) => edit((current) => withOrder(current, card, Number(place)))}
            />
          )}
          {!source.rows && !source.sources && (
            <CsvFields
              advised={plan.data?.diagnostics.some(advisesOnCsv) ?? false}
              csv={source.csv}
              onChange={(csv) => change({ csv })}
            />
          )}
          {hidden.length > 0 && <Note tone="info">Kept from the job file: {listed(hidden, 20)}.</Note>}
        </div>
        <footer>
          <button type="button" className="danger" onClick={() => edit((current) => withoutCard(current, card.id))}>
            Remove
          </button>
          {card.connected && (
            <button type="button" onClick={() => edit((current) => withoutConnection(current, card.id))}>
              Disconnect
            </button>
          )}
          <span className="grow" />
          <button type="submit" className="primary">
            Done
          </button>
        </footer>
      </Form>
    </aside>
  );
}
