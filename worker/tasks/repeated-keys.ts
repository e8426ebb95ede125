import { diagnostic, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { count, quoted } from '../../jobs/wording.ts';
import { hashesSql } from '../engine/compare-sql.ts';
import { type Diff, repeatedKeySql } from '../engine/diff-sql.ts';
import { suspectsIn } from './select-rows.ts';
import type { Workbench } from './workbench.ts';

/** With two rows of one key on a side, there is no saying which of them has changed. */
export async function refuseRepeatedKeys(bench: Workbench, operation: Diff, input: string): Promise<void> {
  const mayRepeat = async (side: number) =>
    (await suspectsIn(bench, `${hashesSql(operation, input)} WHERE _side = ${side}`)).rows > 0;
  if (!(await mayRepeat(0)) && !(await mayRepeat(1))) return;
  const [found] = await bench.engine.rows(repeatedKeySql(operation, input));
  if (!found) return;
  const [side, rows, ...values] = found;
  const source = `${operation.sideNames[Number(side)]} (${Number(side) === 0 ? 'before' : 'after'})`;
  const key = operation.keyNames.map(
    (name, at) => `${name} ${values[at] === null ? 'null' : quoted(String(values[at]))}`,
  );
  const words = `${source} has ${count(Number(rows), 'row')} with the key ${key.join(', ')}, and diff needs one for each key. Add a column to the key, or keep each key's latest row first.`;
  const place = { column: operation.keyNames.join(','), value: values.join(','), fix: setting('key') };
  throw new UnionyardError('bad_data', diagnostic('repeated_key', words, place));
}
