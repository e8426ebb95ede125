import { useState } from 'react';
import type { Checks } from '../../../jobs/definition/checks-schema.ts';
import { columnsNamedIn, parseExpression } from '../../../jobs/expressions/parse.ts';
import { listed } from '../../../jobs/wording.ts';
import { TextField } from '../../controls/fields.tsx';
import { Icon } from '../../controls/icon.tsx';
import { goneFrom, type Names } from '../../controls/name-list.tsx';

interface Row {
  id: number;
  name: string;
  expression: string;
}

export function ruleProblem(expression: string, columns: Names): string | false {
  if (expression === '') return false;
  const parsed = parseExpression(expression);
  if (parsed.kind === 'fault') return parsed.message;
  const gone = goneFrom(columns, columnsNamedIn(expression));
  return gone.length > 0 && `The result has no column ${listed(gone)}.`;
}

interface RulesProps {
  rules: Record<string, string>;
  columns: Names;
  onChange(rules: Checks['rules']): void;
}

/** The rows are kept here, because a job cannot hold two rules of one name while one of them is being typed. */
export function RuleFields({ rules, columns, onChange }: RulesProps) {
  const [rows, setRows] = useState(() =>
    Object.entries(rules).map(([name, expression], id): Row => ({ id, name, expression })),
  );
  const [added, setAdded] = useState<number>();

  function store(next: Row[]): void {
    const filled = next.filter(({ expression }) => expression !== '');
    setRows(next);
    onChange(filled.length > 0 ? Object.fromEntries(filled.map((row) => [row.name, row.expression])) : undefined);
  }

  function add(): void {
    const id = (rows.at(-1)?.id ?? -1) + 1;
    setAdded(id);
    setRows([...rows, { id, name: '', expression: '' }]);
  }

  return (
    <>
      {rows.map((row, at) => (
        <div key={row.id} className="row rule">
          <TextField
            label="Rule name"
            value={row.name}
            onChange={(name) => store(rows.with(at, { ...row, name }))}
            problem={rows.slice(0, at).some(({ name }) => name === row.name) && 'Another rule has this name.'}
            autoFocus={row.id === added}
            required
          />
          <TextField
            label="True for every row"
            className="code"
            placeholder="amount > 0"
            value={row.expression}
            onChange={(expression) => store(rows.with(at, { ...row, expression }))}
            problem={ruleProblem(row.expression, columns)}
            required
          />
          <button
            type="button"
            className="quiet"
            aria-label={`Remove the rule ${row.name}`}
            onClick={() => store(rows.toSpliced(at, 1))}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
      <div>
        <button type="button" className="small" onClick={add}>
          Add a rule
        </button>
      </div>
    </>
  );
}
