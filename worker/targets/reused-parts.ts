import { digestOf } from '../../infra/catalog/digest.ts';
import { groupBy } from '../../jobs/collections.ts';
import type { Job, Union } from '../../jobs/definition/job.ts';
import type { Part } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { READER_REVISION } from '../formats/inspect-file.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import type { PartChoice } from '../stages/stages.ts';
import { bytesOf, type Unit } from '../stages/units.ts';
import { PARTS_TO_COMPACT } from './earlier-parts.ts';

const settingsOf = (plan: Plan, union: Union) => [
  READER_REVISION,
  plan.columns,
  plan.output,
  union.parallelism,
  union.errorsInto,
];

/** A guess that was right gives the same rows as knowing. */
const withoutGuesses = ({ guesses, ...piece }: SizedPiece) => piece;

/** Equal for two plans exactly when they would write the same rows. */
export const planFingerprint = (plan: Plan, job: Job, { window }: Moment): string =>
  digestOf([
    settingsOf(plan, job),
    job.name,
    job.target.keepVersions,
    window,
    plan.feeds,
    plan.sources.map((source) => [source.pieces.map(withoutGuesses), source.skipped]),
  ]);

/** The same for each unit. What comes out of an operation depends on every input, and has none of its own. */
function unitFingerprints(plan: Plan, union: Union, units: Unit[]): Map<Unit, string> {
  const used = new Set(units.map((unit) => unit.feed));
  const feeds = new Map([...used].map((feed) => [feed, digestOf([settingsOf(plan, union), feed])]));
  return new Map(
    units.flatMap((unit) =>
      'piece' in unit ? [[unit, digestOf([feeds.get(unit.feed), withoutGuesses(unit.piece)])] as const] : [],
    ),
  );
}

/** The units in order, with each stretch that a part of the last version was made from replaced by that part. */
export function withReuse(plan: Plan, union: Union, units: Unit[], parts: Part[]): PartChoice[] {
  const fingerprints = unitFingerprints(plan, union, units);
  const { leastBytes } = plan.sizing;
  const byFirst = groupBy(parts, (part) => part.origin?.fingerprints[0]);
  const found: { part?: Part | undefined; units: Unit[] }[] = [];
  for (let at = 0; at < units.length; ) {
    const fingerprintAt = (offset: number) => fingerprints.get(units[at + offset] as Unit) ?? '';
    const part = byFirst
      .get(fingerprintAt(0))
      ?.find((each) => each.origin?.fingerprints.every((fingerprint, offset) => fingerprint === fingerprintAt(offset)));
    const length = part?.origin?.fingerprints.length ?? 1;
    found.push({ part, units: units.slice(at, at + length) });
    at += length;
  }
  const small = found.filter((each) => each.part && bytesOf(each.units) < leastBytes / 2);
  if (small.length >= PARTS_TO_COMPACT) for (const each of small) each.part = undefined;

  const choices: PartChoice[] = [];
  for (const { part, units: own } of found) {
    const open = choices.at(-1);
    if (part) choices.push({ action: 'reuse', part });
    else if (open && 'units' in open) open.units.push(...own);
    else choices.push({ action: 'add', units: own, fingerprints });
  }
  return choices;
}
