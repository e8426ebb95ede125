import type { Example } from '../../cells/profile.ts';
import { currencyOf } from '../../cells/profiler.ts';
import { groupBy } from '../../collections.ts';
import type { Place, Wording } from '../../diagnostics.ts';
import { diagnostic, ofSource, say, setting, typed } from '../../diagnostics.ts';
import { LIMITS } from '../../limits.ts';
import { type ColumnType, DOUBLE, isNumeric, isTemporal, typeName } from '../../types/column-type.ts';
import { listed, quoted, withCommas } from '../../wording.ts';
import type { Findings } from '../findings.ts';
import type { Cells, Observation, Reason, ResolvedColumn } from './observations.ts';
import { booleanHint, currencyHint, shortYearHint } from './spelling-hints.ts';

// Says why a column has the type that it has, where its author would not expect it.

const WHY_UNTYPED = {
  mixed: 'is of another kind than its objects or lists',
  irregular: `has keys that no struct can hold: one that is empty, two that look alike, or more than ${withCommas(LIMITS.nestedKeys)} in the column`,
  deep: 'has too many lists within lists',
  empty: 'has no keys, as do all its objects',
};

function firstText(cells: Cells[]): Reason | undefined {
  const observation = cells.find(({ profile }) => profile.signs.text);
  const example = observation?.profile.signs.text;
  return observation && example && { kind: 'value', observation, example };
}

function placeOf(column: string, { observation, example }: Pick<Reason, 'observation' | 'example'>): Place {
  return { file: observation.file, line: example.line, column, value: example.value };
}

/** Reports what is amiss with a column whose type is about to be used. */
export function reviewColumn(findings: Findings, column: ResolvedColumn): void {
  const { clash, reason, type, inferred, open, misfit } = column.resolution;
  if (clash) reportClash(findings, column.name, clash);
  if (reason || (inferred && type.kind === 'text')) reviewText(findings, column, reason);
  // Cells such as NA, 1e5 or 01/02/2024 are text on their own, and typed beside others.
  const undecided = reason
    ? reason.kind === 'doubt' && !reason.against
    : column.observations.every((observation) => observation.kind === 'cells' && !observation.profile.signs.text);
  if (open || (inferred && type.kind === 'text' && undecided)) findings.doubtful = true;
  if (misfit) noticeMisfit(findings, column, type, misfit);
  else if (!inferred) reviewReading(findings, column, type);
  if (inferred && isNumeric(type)) reviewExponents(findings, column);
  reviewNested(findings, column, column.name);
}

/** `owner` is the column that it is, or is a part of. */
function reviewNested(
  findings: Findings,
  { name, resolution: { untyped, parts = [] } }: ResolvedColumn,
  owner: string,
): void {
  if (untyped) {
    const words = `${name} stays JSON text, because ${quotedInFile(findings, untyped.observation.file, untyped.example)} ${WHY_UNTYPED[untyped.why]}.`;
    findings.notice(diagnostic('kept_as_json', words, placeOf(owner, untyped)));
  }
  for (const part of parts) {
    const named = { ...part, name: name + part.name };
    const { reason, misfit, open } = part.resolution;
    if (open) findings.doubtful = true;
    if (reason)
      findings.notice(
        diagnostic(
          'kept_as_text',
          say`${named.name} is text, because ${reasonInWords(findings, reason)}`,
          placeOf(owner, reason),
        ),
      );
    if (misfit) noticeMisfit(findings, named, part.type, misfit, owner);
    reviewNested(findings, named, owner);
  }
}

/** Says why a column is text, if it looked typed or an option would give it a type. */
function reviewText(findings: Findings, { name, observations }: ResolvedColumn, known: Reason | undefined): void {
  const cells = observations.filter((observation) => observation.kind === 'cells');
  const reason = known ?? firstText(cells);
  if (!reason) return;
  const hint =
    reason.kind === 'value' ? (booleanHint(name, cells) ?? shortYearHint(reason.example.value, cells)) : undefined;
  if (!known && !hint) return;
  const isAlone = !known && cells.every(({ profile }) => profile.typed === 0);
  const cause = isAlone
    ? `it holds values such as ${quoted(reason.example.value)} in ${reason.observation.file}.`
    : reasonInWords(findings, reason);
  const advice =
    reason.kind === 'rounded'
      ? say`If these are measurements, add ${typed(name, 'double')}.`
      : (hint ?? currencyHint(name, reason.example.value));
  const words = say`${name} is text, because ${cause}${advice ? say` ${advice}` : ''}`;
  findings.notice(diagnostic('kept_as_text', words, placeOf(name, reason)));
}

export function noticeRoundedRows(findings: Findings, name: string, observation: Cells, example: Example): void {
  findings.notice(
    diagnostic(
      'rounded_ids',
      say`${name} holds whole numbers, so a value that has lost digits is a bad row: ${reasonInWords(findings, { kind: 'rounded', observation, example })} Add ${typed(name, 'text')} to keep every value.`,
      placeOf(name, { observation, example }),
    ),
  );
}

function noticeMisfit(
  findings: Findings,
  column: ResolvedColumn,
  type: ColumnType,
  reason: Reason,
  owner = column.name,
): void {
  const { name } = column;
  // Cells not yet seen might lift the doubt.
  if (reason.kind === 'doubt') findings.doubtful = true;
  findings.notice(
    diagnostic(
      'published_type_kept',
      say`${name} is published, so it does not turn into text, and a value that is not ${typeName(type)} is a bad row: ${reasonInWords(findings, reason)} Add ${typed(owner, 'text')} to keep every value.`,
      placeOf(owner, reason),
    ),
  );
}

/** Cells that must become numbers or dates cannot stay text when they are in doubt. */
export function reviewReading(findings: Findings, { name, observations }: ResolvedColumn, type = DOUBLE): void {
  for (const observation of observations) {
    if (observation.kind !== 'cells' || !observation.doubt || observation.doubt.against) continue;
    if (!(observation.doubt.about === 'decimal' ? isNumeric(type) : isTemporal(type))) continue;
    findings.typeConflict(
      diagnostic(
        'ambiguous_values',
        say`${name} cannot be read as ${typeName(type)}, because ${reasonInWords(findings, { kind: 'doubt', observation, ...observation.doubt })}`,
        placeOf(name, { observation, ...observation.doubt }),
      ),
    );
    return;
  }
}

function reviewExponents(findings: Findings, { name, observations }: ResolvedColumn): void {
  const [found] = observations.flatMap((observation) =>
    observation.kind === 'cells' && observation.profile.signs.bareExponent
      ? { file: observation.file, ...observation.profile.signs.bareExponent }
      : [],
  );
  if (!found) return;
  findings.notice(
    diagnostic(
      'read_as_exponent',
      say`${name} holds numbers, so ${quoted(found.value)} in ${found.file} is read as one with an exponent. If it is a code, add ${typed(name, 'text')}.`,
      { ...found, column: name },
    ),
  );
}

function reportClash(findings: Findings, column: string, observations: Observation[]): void {
  const stated = observations.flatMap((observation) => (observation.kind === 'cells' ? [] : [observation]));
  const sides = [...groupBy(stated, (observation) => typeName(observation.type))].map(([type, [{ source, file }]]) =>
    file === source ? `${type} in ${source}` : `${type} in ${source} (${file})`,
  );
  if (stated.every((observation) => observation.type.kind === 'geometry')) {
    const advice = say`Project them into one coordinate system, or leave the column out with ${setting('exclude')}.`;
    findings.conflict(diagnostic('crs_clash', say`${column} is ${listed(sides)}. ${advice}`, { column }));
    return;
  }
  const other = stated.every((observation) => isNumeric(observation.type))
    ? ', or name a decimal type that holds them all'
    : '';
  findings.conflict(
    diagnostic(
      'type_clash',
      say`${column} is ${listed(sides)}. Add ${typed(column, 'text')} to keep every value${other}.`,
      { column },
    ),
  );
}

function quotedInFile(findings: Findings, file: string, example: Example): string {
  if (example.line === undefined && example.after) findings.unplaced.push({ file, example });
  if (example.place) return `${quoted(example.value)} in ${file} ${example.place}`;
  return `${quoted(example.value)} in ${file}${example.line === undefined ? '' : ` line ${example.line}`}`;
}

function reasonInWords(findings: Findings, reason: Reason): Wording {
  const { file } = reason.observation;
  const placed = (example: Example) => quotedInFile(findings, file, example);
  if (reason.kind === 'earlier')
    return say`the dataset's earlier rows hold it as text. Dates such as ${placed(reason.example)} stay as they are written.`;
  if (reason.kind === 'rounded')
    return say`${placed(reason.example)} looks like an id that a spreadsheet has rounded. Only a new export, with the column as text, brings its digits back.`;
  if (currencyOf(reason.example.value)) return say`${placed(reason.example)} has a currency sign.`;
  if (reason.kind === 'value') return say`${placed(reason.example)} does not fit the type of its other values.`;
  const against = reason.against && ` is written another way than ${placed(reason.against)}`;
  if (reason.about === 'decimal') {
    return say`${placed(reason.example)}${against ?? ' could be a fraction or thousands'}. Set ${ofSource('csv.decimal')} to "," or ".".`;
  }
  const mark = /[./-]/.exec(reason.example.value)?.[0] ?? '/';
  const formats = [`"%d${mark}%m${mark}%Y"`, `"%m${mark}%d${mark}%Y"`];
  return say`${placed(reason.example)}${against ?? ' could have its day or its month first'}. Set ${ofSource('csv.dateFormat')} to ${formats.join(' or ')}.`;
}
