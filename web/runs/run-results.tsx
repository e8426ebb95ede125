import { sum } from '../../jobs/collections.ts';
import { type CheckResult, failedChecksOf, titleOf } from '../../jobs/records/check-result.ts';
import { isFinished, type Merged, type Receipt, type Run } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import { Badge, Section } from '../controls/layout.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords } from '../controls/wording.ts';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { RunFixes } from '../fixes/run-fixes.tsx';
import { datasetHref } from '../shell/route.ts';

const UNKNOWN = '–';

const MERGE_COUNTS: [keyof Merged, string][] = [
  ['inserted', 'Their keys were new'],
  ['updated', 'They took the place of a row in the dataset'],
  ['ignored', 'They lost to a later row'],
  ['deleted', 'They left the dataset, as repeats of a key or rows of a reloaded file'],
];

function Receipts({ sources, removed, status }: Run) {
  const isWhole = status === 'succeeded';
  const counted = (rowsOf: (source: Receipt) => number) => (source: Receipt) =>
    isWhole || source.read > 0 ? amountInWords(rowsOf(source)) : UNKNOWN;
  const partly = isFinished(status) ? 'Counted until the run ended' : 'Counted so far';
  const whole = removed > 0 && `The operation then removed ${count(removed, 'row')}`;
  return (
    <Section title="Rows per source" aside={<small className="muted">{isWhole ? whole : partly}</small>}>
      <Table
        rows={sources}
        numbers={['files', 'rows in', 'filtered', 'rejected', 'rows out']}
        columns={{
          source: (source) => <span className="wrapped">{source.name}</span>,
          files: (source) => amountInWords(source.files),
          'rows in': counted((source) => source.read),
          filtered: counted((source) => source.filtered),
          rejected: counted((source) => source.rejected),
          'rows out': counted((source) => source.read - source.filtered - source.rejected),
        }}
      />
    </Section>
  );
}

function Merge({ merged }: { merged: Merged }) {
  return (
    <Section title="Merge">
      <Table
        rows={MERGE_COUNTS}
        numbers={['rows']}
        columns={{
          outcome: ([outcome]) => outcome,
          rows: ([outcome]) => amountInWords(merged[outcome]),
          why: ([, why]) => <span className="wrapped muted">{why}</span>,
        }}
      />
    </Section>
  );
}

function Examples({ examples }: CheckResult) {
  return [...examples.entries()].map(([place, { file, values }]) => {
    const cells = Object.entries(values).map(([column, value]) => `${column} = ${JSON.stringify(value)}`);
    return (
      <small key={place} className="below">
        <code>{cells.join(', ')}</code> <span className="muted">{file && `in ${file}`}</span>
      </small>
    );
  });
}

function Checks({ checks }: { checks: CheckResult[] }) {
  const failed = failedChecksOf({ checks }).length;
  return (
    <Section
      title="Checks"
      aside={failed > 0 && <small className="wrong">{`${failed} of ${checks.length} failed`}</small>}
    >
      <Table
        rows={checks}
        columns={{
          result: ({ status }) => <Badge status={status} />,
          check: (result) => <span className="wrapped">{titleOf(result)}</span>,
          found: (result) => (
            <span className="wrapped">
              {result.message}
              <small className="muted below">Asks for {result.asks}</small>
              <Examples {...result} />
            </span>
          ),
        }}
      />
    </Section>
  );
}

function SetAside(run: Run) {
  const { sources, badFiles = [], news, status } = run;
  const { errorsInto } = run.definition;
  const badRows = sum(sources, (source) => source.rejected);
  if (!errorsInto || badRows + badFiles.length === 0) return null;
  const rows =
    news && news.rejected !== badRows
      ? `${count(badRows, 'bad row')} (${amountInWords(news.rejected)} new)`
      : count(badRows, 'bad row');
  const found = [badRows > 0 && rows, badFiles.length > 0 && count(badFiles.length, 'unreadable file')];
  return (
    <Section
      title="Set aside"
      aside={status === 'succeeded' && <a href={datasetHref(errorsInto)}>See them in {errorsInto}</a>}
    >
      <p className="card-body">
        {found.filter(Boolean).join(' and ')}
        {status !== 'succeeded' && '. Only a run that succeeds records what is new.'}
      </p>
      <RunFixes run={run}>
        <DiagnosticNotes tone="notice" diagnostics={badFiles} />
      </RunFixes>
    </Section>
  );
}

/** What became of a run's rows. Each section is there only if the run has something to say in it. */
export function RunResults(run: Run) {
  const { checks = [], merged, sources } = run;
  return (
    <>
      {checks.length > 0 && <Checks checks={checks} />}
      {sources.length > 0 && <Receipts {...run} />}
      {merged && <Merge merged={merged} />}
      <SetAside {...run} />
    </>
  );
}
