import { distance } from 'fastest-levenshtein';
import { groupBy } from '../../collections.ts';
import { must } from '../../errors.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { Headers } from './headers.ts';
import type { NameTrace } from './names.ts';
import { groupByFinalName } from './names.ts';

// A header drifts when a column has one name in some files and another in the rest.

/** One or more of a source's names that are read as one column. */
export type NameGroup = [number, ...number[]];

/** Joins the names that a `rename` leads to one, and refuses a file that has two of them. */
export function groupNames({ names, headers }: Headers, traces: NameTrace[], findings: Findings): NameGroup[] {
  const groups = groupByFinalName(traces).flatMap((group): NameGroup[] => {
    if (group.length === 1) return [group];
    const sharedBy = (places: ReadonlySet<number>) => group.filter((place) => places.has(place));
    const clash = headers.find(({ places, files }) => files.length > 0 && sharedBy(places).length > 1);
    if (!clash) return [group];
    const { name, leftOutAt } = must(traces[group[0]]);
    if (leftOutAt !== undefined) return group.map((place) => [place]);
    const both = sharedBy(clash.places).map((place) => must(names[place]));
    findings.conflict(messages.renamedTwiceInFile(name, must(clash.files[0]), both));
    return [group];
  });
  return groups.sort(([a], [b]) => a - b);
}

/** A column that only some files have. */
interface Candidate {
  /** As its files have it, as the source's own `rename` leaves it, and as the result has it. */
  written: string;
  own: string;
  name: string;
  letters: string;
  isRenamed: boolean;
  isLeftOut: boolean;
  /** A bit for each header that has it, the latest highest. */
  headers: bigint;
}

const SHORTEST_ABBREVIATION = 3;
/** Two spellings of one name differ in at most this share of their letters. */
const MOST_DIFFERENCE = 0.2;
/** Past this many, a source's files are no longer alike enough to guess at. */
const MOST_COMPARED = 500;

const isSameWord = (a: Candidate, b: Candidate) => a.letters !== '' && a.letters === b.letters;

function isNearWord({ letters: a }: Candidate, { letters: b }: Candidate): boolean {
  // `q1` and `q2` are two columns.
  if (a.replace(/\D/g, '') !== b.replace(/\D/g, '')) return false;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (short.length < SHORTEST_ABBREVIATION) return false;
  return long.startsWith(short) || distance(a, b) <= MOST_DIFFERENCE * long.length;
}

function candidatesOf({ names, headers }: Headers, traces: NameTrace[], groups: NameGroup[]): Candidate[] {
  const everywhere = (1n << BigInt(headers.length)) - 1n;
  return groups.flatMap((group) => {
    const bits = headers.map(({ places }) => Number(group.some((place) => places.has(place))));
    const present = BigInt(`0b0${bits.reverse().join('')}`);
    if (present === everywhere) return [];
    const { name, trail, leftOutAt } = must(traces[group[0]]);
    const written = must(names[group[0]]);
    return {
      written,
      own: trail[1] ?? name,
      name,
      letters: name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''),
      isRenamed: group.length > 1 || name !== written,
      isLeftOut: leftOutAt !== undefined,
      headers: present,
    };
  });
}

/** Suggests a `rename` for columns that look alike and that no file has together. */
export function noticeDrift(
  source: string,
  headers: Headers,
  traces: NameTrace[],
  groups: NameGroup[],
  findings: Findings,
): void {
  if (headers.headers.length < 2) return;
  const candidates = candidatesOf(headers, traces, groups);
  noticeHalfLeftOut(source, candidates, findings);
  // The name that stays is one that the job has chosen, or else the latest.
  const open = candidates
    .filter(({ isLeftOut }) => !isLeftOut)
    .slice(0, MOST_COMPARED)
    .sort((a, b) => Number(b.isRenamed) - Number(a.isRenamed) || Number(b.headers - a.headers));
  const joined = new Set<Candidate>();
  const grown = new Set<Candidate>();
  for (const isAlike of [isSameWord, isNearWord]) {
    for (const [at, old] of open.entries()) {
      if (joined.has(old) || grown.has(old) || old.isRenamed) continue;
      const fits = (other: Candidate) =>
        !joined.has(other) && (other.headers & old.headers) === 0n && isAlike(old, other);
      const current = open.slice(0, at).find(fits);
      if (!current) continue;
      current.headers |= old.headers;
      joined.add(old);
      grown.add(current);
      findings.notice(messages.driftedName(source, old.written, current.own));
    }
  }
}

/** A column that is left out under one of its names would be empty in those files' rows. */
function noticeHalfLeftOut(source: string, candidates: Candidate[], findings: Findings): void {
  for (const namesakes of groupBy(candidates, ({ name }) => name).values()) {
    const kept = namesakes.find(({ isLeftOut }) => !isLeftOut);
    const dropped = kept && namesakes.find(({ isLeftOut, headers }) => isLeftOut && (headers & kept.headers) === 0n);
    if (kept && dropped) findings.notice(messages.halfLeftOut(source, dropped.written, kept.written));
  }
}
