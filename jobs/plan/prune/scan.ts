import { currencyOf } from '../../cells/profiler.ts';
import type { Reading } from '../../cells/reading.ts';
import { unique } from '../../collections.ts';
import { must } from '../../errors.ts';
import type { Read, Value } from '../../expressions/value.ts';
import { constant } from '../../expressions/value.ts';
import { digitsOf, isExact, TEXT } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { PrunedScan } from '../pruned-nodes.ts';
import type { TypedColumn, TypedScan } from '../typed-nodes.ts';
import type { Cells } from '../typing/observations.ts';
import { noticeRoundedRows } from '../typing/review.ts';
import { roundedExample, roundedId } from '../typing/rounded-ids.ts';
import type { Request } from './requests.ts';
import { answerType } from './requests.ts';

/** Here a request becomes a read of the files, so a cell goes from its text straight to the type that was asked for. */
export function pruneScan(scan: TypedScan, requests: readonly Request[], findings: Findings): PrunedScan {
  const places = new Map<ColumnId, number>();
  for (const [place, { id }] of scan.columns.entries()) places.set(id, place);
  const unreadable = byId(scan.unreadable);
  const amended = new Map<Reading, Reading>();

  const values = requests.map((request): Value => {
    if (request.column === 'source') return constant(scan.name, TEXT);
    if (request.column === 'file') return { kind: 'file', type: TEXT };
    const place = must(places.get(request.column));
    const column = must(scan.columns[place]);
    const { id, name } = column;
    const { type, forced, fallback } = request;
    for (const [reading, change] of changesFor(column, request, findings))
      amended.set(reading, { ...(amended.get(reading) ?? reading), ...change });
    const why = unreadable.get(id)?.why;
    if (why) findings.conflict(messages.unreadable(name, why));
    const read: Read = { kind: 'read', column: place, name, as: type, type: answerType(request), forced, fallback };
    return scan.published ? { ...read, published: true, reading: scan.published.readings[id] } : read;
  });
  return frozen({ kind: 'scan', source: scan.source, values, amendments: [...amended] });
}

type Change = [Reading, Partial<Reading>];

function changesFor(column: TypedColumn, { type, forced }: Request, findings: Findings): Change[] {
  const isIntegral = isExact(type) && digitsOf(type).scale === 0;
  if (!isIntegral && !forced) return [];
  const cells = column.observations.filter((observation) => observation.kind === 'cells');
  const holdsIds = isIntegral && (forced || roundedId(cells));
  return [...(holdsIds ? refuseRoundedIds(column.name, cells, findings) : []), ...(forced ? allowCurrency(cells) : [])];
}

/** Where a column of ids must give integers, a cell that has lost digits fits no type, and so is a bad row. */
function refuseRoundedIds(name: string, cells: Cells[], findings: Findings): Change[] {
  const rounded = cells.filter(roundedExample);
  const [first] = rounded;
  if (first) noticeRoundedRows(findings, name, first, must(roundedExample(first)));
  return rounded.map(({ reading }) => [reading, { open: unique([...(reading.open ?? []), 'rounded' as const]) }]);
}

/** Under a declared type a number may have a currency sign, if it is the column's only one. Any other makes a bad row. */
function allowCurrency(cells: Cells[]): Change[] {
  const [first] = cells.flatMap(({ profile }) => profile.signs.currency ?? []);
  return first ? cells.map(({ reading }) => [reading, { currency: currencyOf(first.value) }]) : [];
}
