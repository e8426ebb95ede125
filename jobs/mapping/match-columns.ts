import { groupBy } from '../collections.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { count, quoted } from '../wording.ts';
import type { Findings } from './findings.ts';
import type { Shape } from './shape.ts';
import { columnKeys } from './source-shape.ts';

export interface Member {
  name: string;
  shape: Shape;
}

/** A column of a union, and its place in each member: -1 where a member lacks it. */
export interface Match {
  name: string;
  places: number[];
}

export function matchColumns(members: Member[], match: Source['match'], findings: Findings): Match[] {
  const lists = members.map(({ shape }) => shape.fields.map((field) => field.name));
  if (match === 'position') return byPosition(members, lists, findings);
  const keyOf = match === 'nameIgnoreCase' ? columnKeys(lists) : (name: string) => name;
  const matches = new Map<string, Match>();
  lists.forEach((names, member) => {
    names.forEach((name, place) => {
      const found = matches.get(keyOf(name)) ?? { name, places: members.map(() => -1) };
      matches.set(keyOf(name), found);
      found.places[member] = place;
    });
  });
  return [...matches.values()];
}

function byPosition(members: Member[], lists: string[][], findings: Findings): Match[] {
  const first = members.findIndex(({ shape }) => !shape.unknown);
  const names = lists[first] ?? [];
  for (const { name, shape } of members) {
    if (shape.fields.length <= names.length) continue;
    findings.conflict(
      `${name} has ${count(shape.fields.length, 'column')}, but ${members[first]?.name} has only ${names.length} and, by position, gives the names. Put the widest source first, or choose "columns".`,
    );
  }
  return names.map((name, place) => ({ name, places: lists.map((list) => (place < list.length ? place : -1)) }));
}

/** Points out columns of different sources that were probably meant to be one. */
export function noticeLookalikes(matches: Match[], members: Member[], findings: Findings): void {
  const holder = (match: Match) => must(members[match.places.findIndex((place) => place >= 0)]).name;
  for (const [first, ...others] of groupBy(matches, ({ name }) =>
    name.toLowerCase().replace(/[\s_.-]/g, ''),
  ).values()) {
    for (const other of others) {
      if (other.places.some((place, member) => place >= 0 && must(first.places[member]) >= 0)) continue;
      const byCase = other.name.toLowerCase() === first.name.toLowerCase();
      findings.notice(
        `${quoted(first.name)} in ${holder(first)} and ${quoted(other.name)} in ${holder(other)} differ only in ${byCase ? 'letter case' : 'spelling'} and stay two columns. ` +
          `To make them one, ${byCase ? 'set "match: nameIgnoreCase" or ' : ''}"rename" one.`,
        { column: other.name, fix: { kind: 'rename', source: holder(other), from: other.name, to: first.name } },
      );
    }
  }
}
